//! What a run starts from, and what it ends with.

use std::path::PathBuf;

use readback_store::{RunError, RunRow, Session};
use readback_types::{Error, MessageId, OutputItem, Result, RunId, RunKind, SessionId, SourceId, ellipsize};
use serde::Serialize;
use serde_json::Value;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use super::Withheld;
use crate::Workbench;

/// What to run, and where it belongs.
pub(crate) struct Plan {
    pub kind: RunKind,
    pub title: String,
    pub session: Session,
    /// Its place in the conversation.
    pub message: Option<MessageId>,
    pub tool_call: Option<String>,
    pub workspace: Option<PathBuf>,
    pub script: Option<String>,
    pub script_name: Option<String>,
    pub inputs: Value,
    /// It only measures readers: reviews are not applied, and nothing joins the queue.
    pub is_trial: bool,
    pub replay_of: Option<RunRow>,
    pub stop: CancellationToken,
}

impl Plan {
    /// A run at the head of `session`, in its workspace.
    pub fn new(workbench: &Workbench, kind: RunKind, title: &str, session: Session) -> Self {
        Self {
            kind,
            title: ellipsize(title, 80).into_owned(),
            message: session.head.clone(),
            workspace: session.workspace.clone(),
            session,
            tool_call: None,
            script: None,
            script_name: None,
            inputs: Value::Null,
            is_trial: false,
            replay_of: None,
            stop: workbench.stopping.child_token(),
        }
    }
}

/// How a run's work ended.
#[derive(Default)]
pub(crate) struct Ending {
    pub value: Option<String>,
    pub output: Vec<OutputItem>,
    pub error: Option<RunError>,
    pub store_writes: Vec<(String, Option<String>)>,
    pub shown_source: Option<SourceId>,
}

impl Ending {
    pub fn of<T>(result: &Result<T>) -> Self {
        Self { error: result.as_ref().err().cloned().map(RunError::from), ..Self::default() }
    }
}

pub struct Finished {
    pub row: RunRow,
    /// Why the run is not in the record, if it is not.
    pub unsaved: Option<Error>,
    pub withheld: Withheld,
}

/// A run that goes on in the background.
#[derive(Serialize, TS)]
pub struct Started {
    pub session: SessionId,
    pub run: RunId,
    #[serde(skip)]
    pub(super) task: JoinHandle<Finished>,
}

impl Started {
    pub async fn finished(self) -> Result<Finished> {
        self.task.await.map_err(Error::internal)
    }
}
