//! Hosted readers and the judge, through the command line and against strict stand-ins.

mod again;
mod chat_models;
mod classifiers;
mod extractors;
mod judge;
mod tables;

use readback_testkit::{Home, Services};
use serde_json::{Value, json};

/// A home whose hosted readers are `stand-ins/specialists.mjs`.
pub struct Rig {
    pub home: Home,
    pub services: Services,
}

impl Rig {
    pub fn new(options: Value) -> Self {
        let services = Services::start(json!({ "specialists": options }));
        Self { home: Home::new().with_services(&services), services }
    }

    fn answering(answers: Value) -> Self {
        Self::new(json!({ "answers": answers }))
    }

    fn requests(&self) -> Vec<Value> {
        serde_json::from_value(self.services.seen()).unwrap()
    }

    /// The line that `extract --json` prints for `text`.
    #[track_caller]
    fn extract_with(&self, reader: &str, text: &str, fields: Value, flags: &[&str]) -> Value {
        self.home.file("note.txt", text);
        self.home.file("fields.json", fields.to_string());
        let command = ["extract", "note.txt", "--fields", "fields.json", "--reader", reader, "--json"];
        self.home.run(&[&command, flags].concat()).ok().json()
    }

    #[track_caller]
    fn extract(&self, text: &str, fields: Value) -> Value {
        self.extract_with(Services::CLAIRIC, text, fields, &["--reference-date", "2026-10-24"])
    }

    /// What `models.classify` resolves to.
    #[track_caller]
    fn classify(&self, reader: &str, request: &Value) -> Value {
        let (provider, id) = reader.split_once('/').unwrap();
        self.home
            .value(&format!("return await models.classify({}, {request})", json!({ "provider": provider, "id": id })))
    }
}

pub fn tone() -> Value {
    json!({"type": "choice", "instructions": "How does the writer sound?", "criteria": {"calm": "Calm", "angry": "Angry"}})
}
