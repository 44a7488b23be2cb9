//! What front ends are told. Events carry ids and deltas; bodies are fetched by command.

use std::sync::Arc;

use parking_lot::Mutex;
use readback_mcp::ToolProgress;
use readback_reader::DownloadProgress;
use readback_store::{RunSummary, Tally};
use readback_types::{PromptId, RunId, SessionId};
use serde::Serialize;
use tokio::sync::mpsc;
use ts_rs::TS;

use crate::conversation::ChatEvent;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    /// What was fetched on this topic is out of date.
    Changed {
        topic: Topic,
    },
    /// Another process has written to the record, so anything that was fetched from it may be out of date.
    RecordChanged,
    RunStarted {
        run: Box<RunSummary>,
    },
    /// At most ten a second, while calls start and end.
    RunProgress {
        session: SessionId,
        run: RunId,
        tally: Tally,
    },
    RunEnded {
        run: Box<RunSummary>,
    },
    PromptOpened {
        id: PromptId,
        session: Option<SessionId>,
    },
    PromptClosed {
        id: PromptId,
    },
    Download(DownloadProgress),
    /// The OCR weights could not be fetched, so Tesseract reads a scan.
    OcrStandsIn {
        cause: String,
    },
    ToolProgress(ToolProgress),
    /// The person should open this address to sign in to a server.
    SignIn {
        server: String,
        url: String,
    },
    #[serde(untagged)]
    Chat(ChatEvent),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Topic {
    Sessions,
    Servers,
    Settings,
    Reviews,
    Scripts,
    Permissions,
}

#[derive(Clone, Default)]
pub(crate) struct Events(Arc<Mutex<Vec<mpsc::UnboundedSender<Event>>>>);

impl Events {
    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.lock().push(sender);
        receiver
    }

    pub fn emit(&self, event: Event) {
        self.0.lock().retain(|subscriber| subscriber.send(event.clone()).is_ok());
    }

    pub fn changed(&self, topic: Topic) {
        self.emit(Event::Changed { topic });
    }
}
