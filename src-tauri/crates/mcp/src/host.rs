//! All that this crate needs from the program around it.

use readback_types::{Result, SessionId};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

/// The first four methods may block, and are called off the async threads.
#[async_trait::async_trait]
pub trait Host: Send + Sync + 'static {
    /// Replaces `${VAR}` and `${secret:NAME}`.
    fn expand(&self, text: &str) -> Result<String>;
    fn secret(&self, name: &str) -> Result<Option<SecretString>>;
    /// `None` deletes the secret.
    fn set_secret(&self, name: &str, value: Option<&str>) -> Result<()>;
    /// A lock across processes, held until the value is dropped.
    fn lock(&self, name: &str) -> Result<Box<dyn Send>>;

    /// The environment variables that hold our own keys. No server inherits them.
    fn private_variables(&self) -> Vec<String>;
    /// Whether our own `PATH` is a desktop launcher's, which lacks what the user's shell profile adds.
    fn started_from_desktop(&self) -> bool;

    /// Puts a server's question to the person. An error means that nobody can be asked.
    async fn elicit(&self, question: Elicitation, session: Option<SessionId>) -> Result<ElicitationAnswer>;
    /// Asks whether to sign in now, for a call that was refused.
    async fn offer_sign_in(&self, server: &str, session: Option<&SessionId>) -> bool;
    fn open_browser(&self, server: &str, url: &str);

    /// A server's state, lists or settings changed.
    fn changed(&self, server: &str);
    fn progress(&self, progress: ToolProgress);
}

/// A server's question for the person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Elicitation {
    pub server: String,
    pub message: String,
    /// The JSON Schema of a flat form.
    pub schema: Value,
}

impl Elicitation {
    /// The form as it is first shown.
    pub fn defaults(&self) -> Map<String, Value> {
        let fields = self.schema["properties"].as_object().into_iter().flatten();
        fields.filter_map(|(name, field)| Some((name.clone(), field.get("default")?.clone()))).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum ElicitationAnswer {
    /// The server gets exactly this. A default is in it only if the person left it in the form.
    Accept {
        content: Map<String, Value>,
    },
    Decline,
    Cancel,
}

/// How far a call has come, in its server's own unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolProgress {
    pub server: String,
    pub session: Option<SessionId>,
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}
