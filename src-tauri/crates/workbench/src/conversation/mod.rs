//! Chat: sessions, their messages, and the turns in which a model answers.
//!
//! `send` saves what a person typed and starts a `turn`, which asks the model and runs its calls until it answers.

mod attachments;
mod calls;
mod events;
mod export;
mod history;
mod live;
mod message;
mod meter;
mod news;
mod recovery;
mod send;
mod sessions;
mod summary;
mod turn;

use std::path::PathBuf;

pub use readback_chat::{Block, EffortChoices, Progress};
use readback_store::Session;
pub use readback_store::conversation::{SearchHit, SessionDiskUse, Totals};
use readback_types::{Effort, MessageId, ModelRef, SessionId};

pub use self::attachments::{Attachment, AttachmentInput};
pub use self::events::{ChatEvent, TurnActivity, TurnState};
pub use self::export::{Transcript, TranscriptFormat};
pub(crate) use self::live::Turns;
pub use self::message::{MessageBody, MessageView, PromptPart};
pub use self::meter::ContextMeter;
pub use self::send::{SendRequest, Sent};
pub use self::sessions::{MessagePage, SessionDetail, SessionListing};

commands! {
    sessions() -> Vec<SessionListing>;
    new_session(workspace: Option<PathBuf>) -> Session;
    session_detail(session: SessionId) -> SessionDetail;
    messages(session: SessionId, before: Option<MessageId>, limit: u32, through: Option<MessageId>) -> MessagePage;
    message(id: MessageId) -> MessageView;
    send_message(request: SendRequest) -> Sent;
    drafts() -> Vec<(String, String)>;
    save_draft(session: String, draft: Option<String>) -> ();
    retry_turn(session: SessionId, replaces: Option<MessageId>) -> ();
    stop_turn(session: SessionId) -> ();
    withdraw_message(id: MessageId) -> ();
    switch_branch(through: MessageId) -> ();
    summarise_session(session: SessionId) -> ();
    rename_session(session: SessionId, title: String) -> ();
    set_session_model(session: SessionId, model: ModelRef) -> ();
    set_session_effort(session: SessionId, effort: Option<Effort>) -> ();
    effort_choices(model: ModelRef, wanted: Option<Effort>) -> EffortChoices;
    set_session_instructions(session: SessionId, instructions: Option<String>) -> ();
    set_session_workspace(session: SessionId, workspace: Option<PathBuf>) -> ();
    search_sessions(query: String, limit: u32) -> Vec<SearchHit>;
    export_session(session: SessionId, format: TranscriptFormat) -> String;
    save_session_export(session: SessionId, format: TranscriptFormat, path: PathBuf) -> ();
    delete_session(session: SessionId) -> ();
    session_disk_use() -> Vec<SessionDiskUse>;
    context_meter(session: SessionId) -> ContextMeter;
}
