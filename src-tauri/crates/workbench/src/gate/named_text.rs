//! Calls for a text that the user keeps under a name. The record keeps it as it was, so a replay reads the same.

use std::sync::Arc;

use readback_store::{Origins, ResultForm};
use readback_types::{Error, Origin, Result, Source};
use serde::Serialize;
use serde_json::Value;

use super::{Call, Entry};
use crate::json;
use crate::run::Recorded;

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum NamedTextCall {
    Skill {
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        file: Option<String>,
    },
    /// A saved script's code. With `inputs`, the caller is about to run it.
    Script {
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        inputs: Option<Value>,
    },
}

impl Call for NamedTextCall {
    type Target = ();
    type Outcome = Source;
    type Answer = Source;

    fn describe(&self) -> (String, Arc<String>) {
        let name = match self {
            Self::Skill { .. } => "read_skill",
            Self::Script { inputs: None, .. } => "read_script",
            Self::Script { .. } => "run_script",
        };
        (name.into(), Arc::new(json::to_string(self)))
    }

    async fn validate(&mut self, entry: &mut Entry) -> Result<()> {
        match self {
            Self::Script { name, inputs: Some(_) } if entry.run.setup.script_name.as_ref() == Some(name) => {
                Err(Error::invalid(format!("A script cannot call itself, and {name} is running.")))
            }
            _ => Ok(()),
        }
    }

    /// The text grants nothing: each call that follows from it is judged by itself.
    async fn authorize(&self, _: &(), _: &mut Entry) -> Result<()> {
        Ok(())
    }

    async fn run(&self, _: (), entry: &mut Entry) -> Result<Source> {
        let run = entry.run.clone();
        let (text, origin) = match self {
            Self::Skill { name, file } => {
                let (skill, text) = run.workbench.read_skill(run.folder(), name, file.clone()).await?;
                (text, run.folder().filter(|_| skill.in_workspace).map(|folder| Origin::Path(folder.into())))
            }
            Self::Script { name, .. } => (run.workbench.store.script(name).await?.code, None),
        };
        origin.iter().for_each(|origin| run.session.admit(origin));
        let source = Source::new(text);
        run.workbench.store.queue_source(&source, &Origins::new(&origin));
        Ok(source)
    }

    fn recall(&self, recorded: Recorded) -> Result<Source> {
        Ok(recorded.into_parts()?.1)
    }

    async fn save(&self, source: Source, entry: &mut Entry) -> Result<Source> {
        entry.row.source = Some(source.id);
        entry.row.form = Some(ResultForm::Text);
        Ok(source)
    }
}
