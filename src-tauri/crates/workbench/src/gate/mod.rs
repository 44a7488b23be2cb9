//! The one gate. Every call, whoever makes it, goes through [`pass`].

mod approval;
mod blobs;
mod chat_aids;
mod consent;
mod entry;
mod flags;
mod mcp_result;
mod named_text;
mod read_source;
mod reader;
mod reading;
mod rules;
mod sharing;
mod tool;

use std::sync::Arc;

use readback_types::{Error, ErrorCode, Result};

pub(crate) use self::blobs::Blob;
pub(crate) use self::consent::terms as consent_terms;
pub(crate) use self::entry::Entry;
pub(crate) use self::flags::Flags;
pub(crate) use self::named_text::NamedTextCall;
pub(crate) use self::read_source::ReadSourceCall;
pub use self::reader::ExtractOptions;
pub(crate) use self::reader::{ReaderCall, ReaderInput, Task};
pub(crate) use self::reading::{Judged, Reading};
pub(crate) use self::rules::{Rule, program};
pub(crate) use self::sharing::require_collection;
pub(crate) use self::tool::{ToolCall, ToolReply};
use crate::run::{Recall, Recorded, Run};

/// A kind of call, as the steps that the gate takes it through.
pub(crate) trait Call: Send + Sync + 'static {
    /// What validation found: the tool or reader to use.
    type Target: Send + Sync;
    /// What the tool or reader gave, or the record in its place.
    type Outcome: Send;
    type Answer;

    /// The name and the arguments' JSON, as the trace shows them and a replay matches them.
    fn describe(&self) -> (String, Arc<String>);
    fn validate(&mut self, entry: &mut Entry) -> impl Future<Output = Result<Self::Target>> + Send;
    fn authorize(&self, target: &Self::Target, entry: &mut Entry) -> impl Future<Output = Result<()>> + Send;
    /// What stands in for a call that may have taken effect before, and is not allowed to be sent again.
    fn held_back(&self, _entry: &Entry) -> Option<Self::Outcome> {
        None
    }
    fn run(&self, target: Self::Target, entry: &mut Entry) -> impl Future<Output = Result<Self::Outcome>> + Send;
    fn recall(&self, recorded: Recorded) -> Result<Self::Outcome>;
    fn save(&self, outcome: Self::Outcome, entry: &mut Entry) -> impl Future<Output = Result<Self::Answer>> + Send;
}

/// Validates a call, applies policy, runs it and saves it; the run's tally then reaches the front ends.
/// The call takes its place in the trace at once, and gets a recorded end even if the future is dropped.
pub(crate) fn pass<C: Call>(
    run: &Arc<Run>,
    mut call: C,
    line: Option<u32>,
) -> impl Future<Output = Result<C::Answer>> + use<C> {
    let (name, arguments) = call.describe();
    let recall = run.recall(&name, &arguments);
    let mut entry = Entry::open(run.clone(), name, arguments, line);
    async move {
        let steps = async {
            let outcome = match recall {
                Recall::Answered(recorded, turn) => {
                    turn.await.map_err(|_| Error::cancelled())?;
                    entry.answered_by(&recorded.call);
                    call.recall(*recorded)?
                }
                Recall::Unanswered(earlier, turn) => {
                    if let Some(turn) = turn {
                        turn.await.map_err(|_| Error::cancelled())?;
                    }
                    entry.earlier = earlier;
                    let target = call.validate(&mut entry).await?;
                    let refusal = call.authorize(&target, &mut entry).await.err();
                    match refusal {
                        None => call.run(target, &mut entry).await?,
                        Some(refusal) if refusal.code == ErrorCode::Denied && entry.is_in_doubt() => {
                            call.held_back(&entry).ok_or(refusal)?
                        }
                        Some(refusal) => return Err(refusal),
                    }
                }
            };
            call.save(outcome, &mut entry).await
        };
        let answer = steps.await;
        entry.end(answer.as_ref().err());
        answer
    }
}
