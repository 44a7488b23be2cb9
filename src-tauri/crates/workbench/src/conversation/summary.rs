//! Making room: older messages give way to a summary, which keeps their source references.

use indexmap::IndexMap;
use readback_chat::{Block, Message, Progress, Request, Tab};
use readback_types::{Endpoint, Error, ErrorCode, Result, SourceId, ellipsize};

use super::history::{History, tokens_of};
use super::live::LiveTurn;
use super::message::references;
use super::{MessageBody, MessageView};

/// The room left for a reply, and the latest messages that stay word for word. Both shrink with a small context.
const RESERVED_TOKENS: u64 = 16_000;
const KEPT_TOKENS: u64 = 20_000;
/// The transcript is read in parts, which are halved for as long as the model finds them too long.
const LARGEST_PART_BYTES: usize = 400_000;
const SMALLEST_PART_BYTES: usize = 1000;
const WORDS_CHARACTERS: usize = 20_000;
const CALL_CHARACTERS: usize = 2000;
const SOURCES_LISTED: usize = 50;
const SOURCES_HEADING: &str = "\n\nSaved sources, which can still be read:";

pub(super) fn is_nearly_full(tokens: u64, window: u64) -> bool {
    tokens + RESERVED_TOKENS.min(window / 5) > window
}

/// How much of the prompt to leave as it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    Latest,
    /// Only the person's last message, if the model has not answered it.
    Unanswered,
}

/// Where in the prompt the kept messages start. `None` if there is nothing new before them.
pub(super) fn cut(history: &History, keep: Keep, window: Option<u64>) -> Option<usize> {
    let budget = KEPT_TOKENS.min(window.unwrap_or(u64::MAX) / 4).min(tokens_of(history.prompt()) / 3);
    let first = usize::from(history.summary().is_some());
    let (mut cut, mut tokens, mut is_unanswered) = (history.prompt().len(), 0, true);
    for (index, (view, message)) in history.shown().enumerate().skip(first).rev() {
        is_unanswered &= matches!(view.body, MessageBody::User { .. }) || view.body.is_aside();
        tokens += tokens_of(std::slice::from_ref(message));
        if !is_unanswered && (keep == Keep::Unanswered || tokens > budget) {
            break;
        }
        is_unanswered &= view.body.is_aside();
        // A result stays with its call.
        if !matches!(view.body, MessageBody::ToolResult { .. }) {
            cut = index;
        }
    }
    (cut > first).then_some(cut)
}

/// The summary of the prompt before `cut`. Each request goes on `tab`, whatever becomes of the rest.
pub(super) async fn write(
    history: &History,
    cut: usize,
    endpoint: &Endpoint,
    turn: &LiveTurn,
    tab: &Tab,
) -> Result<String> {
    let earlier = history.summary().unwrap_or_default();
    let (earlier, listed) = earlier.rsplit_once(SOURCES_HEADING).unwrap_or((earlier, ""));
    let older: Vec<_> = history.shown().take(cut).skip(usize::from(history.summary().is_some())).collect();
    let transcript: String = older.iter().flat_map(|(view, message)| transcribe(view, message)).collect();

    let half_window = endpoint.model.context_window.map_or(usize::MAX, |tokens| tokens as usize * 2);
    let mut part_bytes = half_window.clamp(SMALLEST_PART_BYTES, LARGEST_PART_BYTES);
    let (mut summary, mut rest) = (earlier.to_owned(), transcript.as_str());
    while !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(part_bytes));
        match condense(&summary, part, endpoint, turn, tab).await {
            Ok(longer) => (summary, rest) = (longer, after),
            Err(error) if error.code == ErrorCode::Overflow && part.len() > SMALLEST_PART_BYTES => {
                part_bytes = part.ceil_char_boundary(part.len().div_ceil(2));
            }
            Err(error) => return Err(error.during("The older messages could not be summarised")),
        }
    }
    Ok(summary + &source_list(listed, &older))
}

async fn condense(summary: &str, part: &str, endpoint: &Endpoint, turn: &LiveTurn, tab: &Tab) -> Result<String> {
    let earlier = if summary.is_empty() { String::new() } else { format!("<summary>\n{summary}\n</summary>\n\n") };
    let messages = [Message::user(format!("{earlier}<conversation>\n{part}</conversation>\n\nWrite the summary."))];
    let request = Request { system: include_str!("summary.md"), messages: &messages, ..Request::default() };
    let show_retries = |progress: Progress| {
        if matches!(progress, Progress::Retry { .. }) {
            turn.report(progress);
        }
    };
    let reply = readback_chat::stream(endpoint, request, tab, &show_retries).await?;
    tab.add(reply.usage.unwrap_or_default());
    let text = reply.message.text().trim().to_owned();
    if text.is_empty() {
        let model = endpoint.model.reference();
        return Err(Error::new(
            ErrorCode::Model,
            format!("{model} wrote nothing. Try again, or choose another model."),
        ));
    }
    Ok(text)
}

fn transcribe<'a>(view: &MessageView, message: &'a Message) -> impl Iterator<Item = String> + use<'a> {
    let speaker = if matches!(view.body, MessageBody::Assistant { .. }) { "Assistant" } else { "User" };
    message.blocks.iter().filter_map(move |block| match block {
        Block::Text { text } => Some(format!("[{speaker}] {}\n", ellipsize(text, WORDS_CHARACTERS))),
        Block::ToolCall(call) => {
            Some(format!("[Call] {} {}\n", call.name, ellipsize(&call.arguments.to_string(), CALL_CHARACTERS)))
        }
        Block::ToolResult(result) => Some(format!("[Result] {}\n", ellipsize(&result.text, CALL_CHARACTERS))),
        Block::Reasoning { .. } | Block::Image(_) => None,
    })
}

/// The latest references, added by us because a model may drop or mistype them.
fn source_list(listed_before: &str, older: &[(&MessageView, &Message)]) -> String {
    let mut lines: IndexMap<SourceId, String> = IndexMap::new();
    lines.extend(listed_before.lines().filter_map(|line| Some((*references(line).first()?, line.to_owned()))));
    let mut add = |source: SourceId, label: &str| {
        lines.entry(source).or_insert_with(|| format!("- {source} ({label})"));
    };
    for (view, _) in older {
        match &view.body {
            MessageBody::User { text, attachments } => {
                references(text).into_iter().for_each(|source| add(source, "named by the user"));
                for attachment in attachments {
                    attachment.source().into_iter().for_each(|source| add(source, &format!("{:?}", attachment.name())));
                }
            }
            MessageBody::ToolResult { name, text, .. } => {
                references(text).into_iter().for_each(|source| add(source, &format!("from {name}")));
            }
            _ => {}
        }
    }
    let latest = Vec::from_iter(lines.values().skip(lines.len().saturating_sub(SOURCES_LISTED)).map(String::as_str));
    if latest.is_empty() { String::new() } else { format!("{SOURCES_HEADING}\n{}", latest.join("\n")) }
}
