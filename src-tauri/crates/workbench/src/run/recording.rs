//! The record that a replay is answered from: every call of a run and of its other replays.

use std::collections::{HashMap, VecDeque};

use readback_store::{CallRow, RunSummary, Store};
use readback_types::{CallStatus, Error, ErrorCode, Result, Source};

use crate::json;
use crate::prompts::EarlierCall;

pub(crate) struct Recorded {
    pub call: CallRow,
    source: Option<Source>,
}

impl Recorded {
    pub fn into_parts(self) -> Result<(CallRow, Source)> {
        let lost = || Error::new(ErrorCode::Storage, "A recorded result is missing from the record.");
        Ok((self.call, self.source.ok_or_else(lost)?))
    }
}

pub(crate) enum Recall {
    Answered(Box<Recorded>),
    /// It has no recorded success. If the tool has effects: the call that stood in its place.
    Unanswered(Option<EarlierCall>),
}

#[derive(Default)]
pub(super) struct Recording {
    /// By name and canonical arguments: each occurrence's success, or else its last failure.
    occurrences: HashMap<(String, String), VecDeque<Recorded>>,
    /// By name: the replayed run's calls that had effects, in order.
    effects: HashMap<String, VecDeque<EarlierCall>>,
    /// The recorded names, by their letters and digits alone.
    names: HashMap<String, Vec<String>>,
}

/// A script may spell a tool's name loosely, and a replay must know it without asking a server.
fn loose(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn earlier(call: &CallRow) -> EarlierCall {
    EarlierCall { arguments: call.arguments.clone(), status: call.status }
}

impl Recording {
    pub async fn load(store: &Store, replayed: &RunSummary) -> Result<Self> {
        let mut recording = Self::default();
        for run in store.run_family(&replayed.root).await? {
            recording.add_run(store.calls(&run.id).await?, run.id == replayed.id);
        }
        Ok(recording)
    }

    fn add_run(&mut self, calls: Vec<(CallRow, Option<Source>)>, is_replayed: bool) {
        let mut seen: HashMap<(String, String), usize> = HashMap::new();
        for (call, source) in calls {
            if is_replayed && call.has_effect {
                self.effects.entry(call.name.clone()).or_default().push_back(earlier(&call));
            }
            let spellings = self.names.entry(loose(&call.name)).or_default();
            if !spellings.contains(&call.name) {
                spellings.push(call.name.clone());
            }
            let key = (call.name.clone(), json::canonical(&call.arguments));
            let occurrence = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            let known = self.occurrences.entry(key).or_default();
            match known.get_mut(occurrence) {
                Some(recorded) if recorded.call.status == CallStatus::Ok => {}
                Some(failure) => *failure = Recorded { call, source },
                None => known.push_back(Recorded { call, source }),
            }
        }
    }

    /// Takes the next occurrence of a call.
    pub fn next(&mut self, name: &str, arguments: &str) -> Recall {
        let spelled = loose(name);
        let known = self.names.get(&spelled).or_else(|| self.names.get(&format!("mcp{spelled}")));
        let name = match known.map(Vec::as_slice) {
            Some([only]) => only.clone(),
            _ => name.to_owned(),
        };
        let in_its_place = self.effects.get_mut(&name).and_then(VecDeque::pop_front);
        match self.occurrences.get_mut(&(name, json::canonical(arguments))).and_then(VecDeque::pop_front) {
            Some(recorded) if recorded.call.status == CallStatus::Ok => Recall::Answered(Box::new(recorded)),
            Some(failure) => Recall::Unanswered(Some(earlier(&failure.call))),
            None => Recall::Unanswered(in_its_place),
        }
    }
}
