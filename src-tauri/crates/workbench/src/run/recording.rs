//! The record that a replay is answered from: every call of a run and of its other replays.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use readback_catalog::{Catalog, comparable};
use readback_store::{CallRow, RunSummary, Store};
use readback_types::{CallId, CallStatus, Error, ErrorCode, Result, RunId, Source};
use tokio::sync::oneshot;

use super::times::Times;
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

    fn succeeded(&self) -> bool {
        self.call.status == CallStatus::Ok
    }

    fn ending(&self) -> Ending {
        let CallRow { run, start_ms, wait_ms, ms, id, .. } = &self.call;
        (run.clone(), ((start_ms + wait_ms + ms.unwrap_or_default()) * 1e3).round() as u64, *id)
    }

    fn as_earlier(&self) -> EarlierCall {
        EarlierCall { arguments: self.call.arguments.clone(), status: self.call.status, in_doubt: false }
    }

    /// For the same call, made again.
    fn as_attempt(&self) -> EarlierCall {
        let CallRow { sent, has_effect, status, .. } = self.call;
        EarlierCall { in_doubt: sent && has_effect && status == CallStatus::Cancelled, ..self.as_earlier() }
    }
}

/// Orders calls as their answers first came: by run, then by the microsecond.
type Ending = (RunId, u64, CallId);

pub(crate) enum Recall {
    /// The answer is to be given when the receiver hears that its turn has come.
    Answered(Box<Recorded>, oneshot::Receiver<()>),
    /// It has no recorded success. If the tool has effects: the call that stood in its place. It too may have to
    /// wait for its turn.
    Unanswered(Option<EarlierCall>, Option<oneshot::Receiver<()>>),
}

/// One name for all spellings of a tool, found without asking a server. A call that failed before its tool was found
/// is in the record as the script spelled it.
struct Names {
    catalog: Option<Arc<Catalog>>,
    /// For a server that has gone: the ids that once answered, by their letters and digits alone.
    answered: HashMap<String, Vec<String>>,
    settled: HashMap<String, String>,
}

impl Names {
    fn new<'a>(catalog: Option<Arc<Catalog>>, calls: impl Iterator<Item = &'a Recorded>) -> Self {
        let mut answered = HashMap::<_, Vec<_>>::new();
        for Recorded { call, .. } in calls.filter(|recorded| recorded.succeeded()) {
            let ids = answered.entry(comparable(&call.name)).or_default();
            if !ids.contains(&call.name) {
                ids.push(call.name.clone());
            }
        }
        Self { catalog, answered, settled: HashMap::new() }
    }

    fn of(&mut self, spelled: &str) -> String {
        let settle = || {
            if let Some(tool) = self.catalog.as_ref().and_then(|catalog| catalog.resolve(spelled).ok()) {
                return tool.id.clone();
            }
            let loose = comparable(spelled);
            match self.answered.get(&loose).or_else(|| self.answered.get(&format!("mcp{loose}"))).map(Vec::as_slice) {
                Some([only]) => only.clone(),
                _ => spelled.into(),
            }
        };
        self.settled.entry(spelled.into()).or_insert_with(settle).clone()
    }
}

pub(super) struct Recording {
    names: Names,
    pub times: Times,
    /// By name and canonical arguments: each occurrence's success, or else its last failure.
    occurrences: HashMap<(String, String), VecDeque<Recorded>>,
    /// By name: the replayed run's calls that had effects, in order.
    effects: HashMap<String, VecDeque<EarlierCall>>,
    /// The answers that the script has asked for and not yet had.
    held: BTreeMap<Ending, oneshot::Sender<()>>,
    /// The calls with no success. What follows their answers is new, and must not take the others' random numbers.
    last: Vec<oneshot::Sender<()>>,
}

impl Recording {
    pub async fn load(
        store: &Store,
        catalog: Option<Arc<Catalog>>,
        times: Times,
        family: &[RunSummary],
        replayed: &RunId,
    ) -> Result<Self> {
        let mut runs = Vec::new();
        for run in family {
            let calls = store.calls(&run.id).await?.into_iter().map(|(call, source)| Recorded { call, source });
            runs.push((calls.collect(), run.id == *replayed));
        }
        Ok(Self::new(catalog, times, runs))
    }

    /// `runs` are the calls of each run, oldest first, and whether it is the one being replayed.
    fn new(catalog: Option<Arc<Catalog>>, times: Times, runs: Vec<(Vec<Recorded>, bool)>) -> Self {
        let names = Names::new(catalog, runs.iter().flat_map(|(calls, _)| calls));
        let mut recording = Self {
            names,
            times,
            occurrences: HashMap::new(),
            effects: HashMap::new(),
            held: BTreeMap::new(),
            last: Vec::new(),
        };
        for (calls, is_replayed) in runs {
            recording.add_run(calls, is_replayed);
        }
        recording
    }

    fn add_run(&mut self, calls: Vec<Recorded>, is_replayed: bool) {
        let mut seen: HashMap<(String, String), usize> = HashMap::new();
        for recorded in calls {
            let name = self.names.of(&recorded.call.name);
            if is_replayed && recorded.call.has_effect {
                self.effects.entry(name.clone()).or_default().push_back(recorded.as_earlier());
            }
            let key = (name, self.comparable(&recorded.call.arguments));
            let occurrence = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            let known = self.occurrences.entry(key).or_default();
            match known.get_mut(occurrence) {
                Some(success) if success.succeeded() => {}
                // A call that never left must not hide an attempt that may have taken effect.
                Some(attempt) if attempt.call.sent && !recorded.call.sent && !recorded.succeeded() => {}
                Some(_) if recorded.call.status == CallStatus::Denied => {}
                Some(failure) => *failure = recorded,
                None => known.push_back(recorded),
            }
        }
        // A side effect that worked at its second try answers the first, or a retry loop would do it twice.
        for known in self.occurrences.values_mut().filter(|known| known.iter().any(|one| one.call.has_effect)) {
            known.make_contiguous().sort_by_key(|one| !one.succeeded());
        }
    }

    fn comparable(&self, arguments: &str) -> String {
        self.times.masked(&json::canonical(arguments)).into_owned()
    }

    /// Takes the next occurrence of a call.
    pub fn next(&mut self, name: &str, arguments: &str) -> Recall {
        let name = self.names.of(name);
        let in_its_place = self.effects.get_mut(&name).and_then(VecDeque::pop_front);
        let key = (name, self.comparable(arguments));
        match self.occurrences.get_mut(&key).and_then(VecDeque::pop_front) {
            Some(recorded) if recorded.succeeded() => {
                let (release, turn) = oneshot::channel();
                self.held.insert(recorded.ending(), release);
                Recall::Answered(Box::new(recorded), turn)
            }
            failure => {
                let (release, turn) = oneshot::channel();
                self.last.push(release);
                Recall::Unanswered(failure.map(|call| call.as_attempt()).or(in_its_place), Some(turn))
            }
        }
    }

    /// Lets go the held answer that first came earliest. Parallel branches then interleave as they did before, and so
    /// build the same lists, and read the same times and random numbers.
    pub fn release_next(&mut self) {
        let next = self.held.pop_first().map_or_else(|| std::mem::take(&mut self.last), |(_, release)| vec![release]);
        for release in next {
            let _ = release.send(());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each tool's spellings, its id first. Only `send` has effects.
    const SPELLINGS: [[&str; 3]; 2] =
        [["mcp__shop__get", "shop.get", "MCP.Shop.Get"], ["mcp__shop__send", "shop.send", "mcp__shop.Send"]];

    #[derive(Clone, Debug)]
    struct Step {
        tool: usize,
        spelling: usize,
        id: u8,
        id_first: bool,
        /// What a server would do with it. `None`: the server cannot be reached, so the tool is never found.
        works: Option<bool>,
    }

    impl Step {
        fn arguments(&self) -> String {
            let id = self.id;
            if self.id_first { format!(r#"{{"id":{id},"a":0}}"#) } else { format!(r#"{{"a":0,"id":{id}}}"#) }
        }
    }

    fn recording_of(family: &[Vec<CallRow>]) -> Recording {
        let recorded = |call: &CallRow| Recorded { call: call.clone(), source: None };
        Recording::new(
            None,
            Times::default(),
            family.iter().map(|calls| (calls.iter().map(recorded).collect(), false)).collect(),
        )
    }

    fn step() -> impl Strategy<Value = Step> {
        (0..2usize, 0..3usize, 0..2u8, any::<bool>(), prop::option::weighted(0.8, any::<bool>()))
            .prop_map(|(tool, spelling, id, id_first, works)| Step { tool, spelling, id, id_first, works })
    }

    /// The row that the gate saves for a call that the record did not answer.
    fn sent(step: &Step, arguments: String, answer: String) -> CallRow {
        let spelling = if step.works.is_some() { 0 } else { step.spelling };
        let mut row =
            CallRow::started(String::new().into(), 0, SPELLINGS[step.tool][spelling].into(), arguments.into());
        row.has_effect = step.tool == 1 && step.works.is_some();
        row.status = if step.works == Some(true) { CallStatus::Ok } else { CallStatus::Error };
        row.result = Some(answer.into());
        row
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn however_a_script_is_edited_each_success_is_given_back_and_none_is_repeated(
            scripts in prop::collection::vec(prop::collection::vec(step(), 0..12), 1..6),
        ) {
            let mut family: Vec<Vec<CallRow>> = Vec::new();
            // By tool, id and occurrence. A side effect's successes are numbered with no gaps.
            let mut answers = HashMap::<(usize, u8, usize), Arc<String>>::new();
            for (run, script) in scripts.iter().enumerate() {
                let mut recording = recording_of(&family);
                let (known, mut calls) = (answers.clone(), Vec::new());
                for (at, step @ &Step { tool, id, .. }) in script.iter().enumerate() {
                    let occurrence = script[..at].iter().filter(|other| (other.tool, other.id) == (tool, id)).count();
                    let arguments = step.arguments();
                    let expected = known.get(&(tool, id, occurrence));
                    calls.push(match recording.next(SPELLINGS[tool][step.spelling], &arguments) {
                        Recall::Answered(recorded, _) => {
                            prop_assert_eq!(recorded.call.result.as_ref(), expected);
                            recorded.call
                        }
                        Recall::Unanswered(..) => {
                            prop_assert_eq!(None, expected);
                            let row = sent(step, arguments, format!("{run}.{at}"));
                            if row.status == CallStatus::Ok {
                                let successes = answers.keys().filter(|key| (key.0, key.1) == (tool, id)).count();
                                let place = if row.has_effect { successes } else { occurrence };
                                answers.insert((tool, id, place), row.result.clone().unwrap());
                            }
                            row
                        }
                    });
                }
                family.push(calls);
            }
        }
    }
}
