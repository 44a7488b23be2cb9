//! What became of a run's calls to tools that can change something.

use readback_store::CallRow;
use readback_types::{CallStatus, ellipsize};

/// How many calls of each fate an error lists, and how much of each.
const BRIEF_CALLS: usize = 20;
const BRIEF_CHARACTERS: usize = 160;
const ARGUMENTS_CHARACTERS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Done,
    InDoubt,
    HeldBack,
    Failed,
    Unsent,
}

const HEADINGS: [(Fate, &str); 5] = [
    (Fate::HeldBack, "Calls that may have taken effect in an earlier run, and were not sent again"),
    (Fate::InDoubt, "Calls that were sent and got no answer, so they may have taken effect"),
    (Fate::Done, "Calls that already took effect"),
    (Fate::Failed, "Calls that their tool answered with an error"),
    (Fate::Unsent, "Calls that were never sent, and changed nothing"),
];

#[derive(Default)]
pub(crate) struct Effects(Vec<(Fate, String)>);

impl Effects {
    /// One that the record answered belongs to an earlier run, and is left out.
    pub fn add(&mut self, call: &CallRow) {
        if !call.has_effect || call.replayed {
            return;
        }
        let fate = match call.status {
            CallStatus::Ok => Fate::Done,
            // It has a result, though it never left.
            _ if !call.sent && call.form.is_some() => Fate::HeldBack,
            _ if !call.sent => Fate::Unsent,
            CallStatus::Denied | CallStatus::Waiting => Fate::Unsent,
            CallStatus::Error if call.form.is_some() => Fate::Failed,
            CallStatus::Error | CallStatus::Running | CallStatus::Cancelled => Fate::InDoubt,
        };
        self.0.push((fate, format!("{}({})", call.name, ellipsize(&call.arguments, ARGUMENTS_CHARACTERS))));
    }

    pub fn any_sent(&self) -> bool {
        self.0.iter().any(|(fate, _)| *fate != Fate::Unsent)
    }

    /// For an error: the calls that a second try would repeat.
    pub fn in_brief(&self) -> Option<String> {
        self.describe(&HEADINGS[1..4], BRIEF_CALLS, BRIEF_CHARACTERS)
    }

    /// For a replay's output: what only a person can settle.
    pub fn held_back(&self) -> Option<String> {
        let calls = self.describe(&HEADINGS[..1], BRIEF_CALLS, ARGUMENTS_CHARACTERS)?;
        Some(
            calls + "\nCheck them. To send them, run again from the record and allow them, or pass --resend to replay.",
        )
    }

    /// For the model, which must know of every one.
    pub fn in_full(&self) -> Option<String> {
        self.describe(&HEADINGS, usize::MAX, usize::MAX)
    }

    fn describe(&self, headings: &[(Fate, &str)], most: usize, characters: usize) -> Option<String> {
        let section = |(fate, heading): &(Fate, &str)| {
            let calls = Vec::from_iter(self.0.iter().filter(|(its, _)| its == fate).map(|(_, call)| call));
            let mut lines = Vec::from_iter(calls.iter().take(most).map(|call| ellipsize(call, characters)));
            lines.extend((calls.len() > most).then(|| format!("and {} more", calls.len() - most).into()));
            (!calls.is_empty()).then(|| format!("{heading}:\n- {}", lines.join("\n- ")))
        };
        let sections = Vec::from_iter(headings.iter().filter_map(section));
        (!sections.is_empty()).then(|| sections.join("\n"))
    }
}
