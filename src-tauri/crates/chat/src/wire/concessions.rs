//! What some account or server refuses in a request, where a small change gets an answer.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use readback_types::{Api, Endpoint, ModelRef};

use super::provider::is_on_workers_ai;

/// A reply with less room is not worth paying for.
const SMALLEST_USEFUL_REPLY: u64 = 1000;

/// Those that have worked, by address and model, so that each costs one refusal in a process.
static LEARNT: LazyLock<Mutex<HashMap<(String, ModelRef), Concessions>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Concessions {
    /// OpenAI gives summaries of reasoning only to an organisation that it has verified.
    pub no_summary: bool,
    /// Beside a reply's calls, Workers AI wants `""` for no text. Bedrock refuses that.
    pub empty_content: bool,
    /// The longest reply that OpenRouter's balance covers.
    pub affordable_tokens: Option<u64>,
}

fn key(endpoint: &Endpoint) -> (String, ModelRef) {
    (endpoint.base_url.clone(), endpoint.model.reference())
}

impl Concessions {
    pub fn known_for(endpoint: &Endpoint) -> Self {
        let usual = Self { empty_content: is_on_workers_ai(&endpoint.model), ..Self::default() };
        LEARNT.lock().get(&key(endpoint)).copied().unwrap_or(usual)
    }

    /// A balance changes, so that is not kept.
    pub fn remember_for(self, endpoint: &Endpoint) {
        LEARNT.lock().insert(key(endpoint), Self { affordable_tokens: None, ..self });
    }

    /// With one more, if the refusal asks for one that has not been made.
    pub fn after(self, api: Api, status: u16, body: &str, has_bare_calls: bool) -> Option<Self> {
        let mut next = self;
        match (api, status) {
            (Api::OpenAiResponses, 400) => next.no_summary |= body.contains("reasoning.summary"),
            (Api::OpenAiCompletions, 400 | 422) => {
                let mut words = body.split(|c: char| !c.is_alphanumeric() && c != '_');
                next.empty_content |= has_bare_calls && words.any(|word| word == "content");
            }
            (Api::OpenAiCompletions, 402) => next.affordable_tokens = self.affordable_tokens.or(affordable(body)),
            _ => {}
        }
        (next != self).then_some(next)
    }
}

fn affordable(refusal: &str) -> Option<u64> {
    let digits = refusal.split_once("can only afford ")?.1.split(|c: char| !c.is_ascii_digit()).next()?;
    // The balance may fall a little meanwhile.
    Some(digits.parse::<u64>().ok()? / 10 * 9).filter(|tokens| *tokens >= SMALLEST_USEFUL_REPLY)
}
