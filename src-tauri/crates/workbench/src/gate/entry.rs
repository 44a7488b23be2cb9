//! A call's row in the record, from its start to its end.

use std::sync::Arc;
use std::time::Instant;

use readback_store::{CallRow, Durability};
use readback_types::{CallStatus, Error, ErrorCode, Origin, Result};

use crate::grants::Lease;
use crate::prompts::EarlierCall;
use crate::run::Run;

/// Dropping it saves the row, as cancelled unless the call has ended.
pub(crate) struct Entry {
    pub run: Arc<Run>,
    pub row: CallRow,
    /// In a replay: the call that stood in its place before.
    pub earlier: Option<EarlierCall>,
    /// The yes that was given to this call and those listed with it.
    pub once: Option<Arc<Lease>>,
    /// The origins whose text it hands to a hosted reader.
    pub consented: Vec<Origin>,
}

impl Entry {
    pub fn open(run: Arc<Run>, name: String, arguments: Arc<String>, line: Option<u32>) -> Self {
        let started = CallRow::started(run.id.clone(), run.count_call(), name, arguments);
        let row = CallRow { line, start_ms: run.ms_at(Instant::now()), ..started };
        Self { run, row, earlier: None, once: None, consented: Vec::new() }
    }

    pub fn answered_by(&mut self, recorded: &CallRow) {
        self.row.name.clone_from(&recorded.name);
        self.row.has_effect = recorded.has_effect;
        self.row.replayed = true;
        self.row.wait_ms = self.run.ms_at(Instant::now()) - self.row.start_ms;
    }

    /// This very call was on its way when an earlier run ended, and nobody knows what became of it.
    pub fn is_in_doubt(&self) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| earlier.in_doubt)
    }

    /// Puts the unfinished call in the trace.
    pub fn show(&mut self, status: CallStatus) {
        self.row.status = status;
        self.run.workbench.store.queue_call(self.row.clone());
        self.run.touch();
    }

    /// Notes the moment at which the call left our queue.
    pub fn sent_at(&mut self, moment: Instant) {
        self.row.sent = true;
        self.row.wait_ms = self.run.ms_at(moment) - self.row.start_ms;
    }

    /// Notes that the call is about to be sent. After a crash, a replay must know of any that may have had an effect.
    pub async fn depart(&mut self) -> Result<()> {
        self.sent_at(Instant::now());
        self.show(CallStatus::Running);
        if self.row.has_effect {
            self.run.commit(Durability::Disk).await.inspect_err(|_| self.row.sent = false)?;
        }
        Ok(())
    }

    pub fn end(&mut self, error: Option<&Error>) {
        if let Some(error) = error {
            self.row.error = Some(error.message.clone());
        }
        self.row.status = match error.map(|error| error.code) {
            Some(ErrorCode::Denied) => CallStatus::Denied,
            Some(ErrorCode::Cancelled) => CallStatus::Cancelled,
            _ if self.row.error.is_some() => CallStatus::Error,
            _ => CallStatus::Ok,
        };
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if matches!(self.row.status, CallStatus::Running | CallStatus::Waiting) {
            let message = match self.row.sent && self.row.has_effect {
                true => "The run ended during this call. It may have taken effect.",
                false => "The run ended first.",
            };
            self.end(Some(&Error::new(ErrorCode::Cancelled, message)));
        }
        if !self.row.sent && self.row.status != CallStatus::Ok {
            self.row.wait_ms = self.run.ms_at(Instant::now()) - self.row.start_ms;
        }
        self.row.ms = Some((self.run.ms_at(Instant::now()) - self.row.start_ms - self.row.wait_ms).max(0.0));
        self.run.count_ended(&self.row);
        self.run.workbench.store.queue_call(self.row.clone());
    }
}
