//! A session as a document: its current branch in Markdown, or all of it in JSON.

use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use readback_chat::Block;
use readback_store::conversation::{Reach, Totals};
use readback_store::{RunSummary, Session};
use readback_types::{Result, SessionId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Attachment, MessageBody, MessageView, SessionDetail};
use crate::Workbench;
use crate::output_file::write_file;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum TranscriptFormat {
    Markdown,
    Json,
}

#[derive(Serialize)]
pub struct Transcript {
    #[serde(flatten)]
    pub session: Session,
    pub totals: Totals,
    /// Whole, and the oldest first.
    pub messages: Vec<MessageView>,
    pub queued: Vec<MessageView>,
    pub runs: Vec<RunSummary>,
}

impl Workbench {
    /// The current branch, or with `all_branches` every message.
    pub async fn transcript(&self, id: SessionId, all_branches: bool) -> Result<Transcript> {
        let SessionDetail { session, totals, queued: abridged, .. } = self.session_detail(id.clone()).await?;
        let rows = match &session.head {
            _ if all_branches => self.store.all_messages(&id).await?,
            Some(head) => self.store.branch(head, Reach::All).await?,
            None => Vec::new(),
        };
        let messages = rows.into_iter().map(MessageView::read).collect::<Result<_>>()?;
        let mut queued = Vec::new();
        for message in abridged {
            queued.push(self.message(message.id).await?);
        }
        let runs = self.runs(Some(id), u32::MAX).await?.into_iter().rev().collect();
        Ok(Transcript { session, totals, messages, queued, runs })
    }

    pub async fn export_session(&self, session: SessionId, format: TranscriptFormat) -> Result<String> {
        let transcript = self.transcript(session, format == TranscriptFormat::Json).await?;
        Ok(match format {
            TranscriptFormat::Markdown => transcript.markdown(),
            TranscriptFormat::Json => crate::json::to_string(&transcript) + "\n",
        })
    }

    pub async fn save_session_export(&self, session: SessionId, format: TranscriptFormat, path: PathBuf) -> Result<()> {
        write_file(&path, self.export_session(session, format).await?.as_bytes())
    }
}

impl Transcript {
    pub fn markdown(&self) -> String {
        let mut parts = vec![format!("# {}", literal(&self.session.title))];
        let mut speaker = None;
        for message in &self.messages {
            let name = match &message.body {
                MessageBody::User { .. } => Some("You".to_owned()),
                MessageBody::Assistant { model, .. } => Some(literal(&model.to_string())),
                _ => None,
            };
            if name.is_some() && name != speaker {
                parts.extend(name.iter().map(|name| format!("## {name}")));
                speaker = name;
            }
            parts.extend(paragraphs(&message.body));
        }
        for message in &self.queued {
            parts.push("## You (not sent yet)".into());
            parts.extend(paragraphs(&message.body));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n") + "\n"
    }
}

fn paragraphs(body: &MessageBody) -> Vec<String> {
    match body {
        MessageBody::User { text, attachments } => {
            let listed = attachments.iter().map(|attachment| match attachment {
                Attachment::File { name, source, .. } => format!("Attached: {} (`{source}`)", literal(name)),
                Attachment::Image { name, .. } => format!("Attached image: {}", literal(name)),
            });
            [quoted(text)].into_iter().chain(listed).collect()
        }
        MessageBody::Assistant { blocks, .. } => blocks.iter().map(block).collect(),
        MessageBody::ToolResult { text, images, is_error, run, .. } => {
            let outcome = if *is_error { "Error" } else { "Result" };
            let run = run.iter().map(|run| format!(" of run `{run}`")).collect::<String>();
            let images = images.iter().map(|image| format!("*An image ({}).*", literal(&image.mime_type)));
            [format!("{outcome}{run}:"), fenced("text", text)].into_iter().chain(images).collect()
        }
        MessageBody::Corrections { text } | MessageBody::Replay { text, .. } => {
            vec!["*Told to the model:*".into(), fenced("text", text)]
        }
        MessageBody::Summary { text } => vec!["*Summary of the older messages:*".into(), quoted(text)],
        MessageBody::Notice { text, .. } => vec![format!("*{}*", literal(text))],
        MessageBody::Interrupted { error, text, .. } => vec![quoted(text), format!("*{}*", literal(&error.message))],
    }
}

fn block(block: &Block) -> String {
    match block {
        Block::Text { text } => closed(text.trim()),
        Block::Reasoning { text } => format!("> *Reasoning:*\n>\n{}", quoted(text)),
        Block::ToolCall(call) => match call.arguments["code"].as_str().filter(|_| call.name == "codemode") {
            Some(code) => format!("Script:\n\n{}", fenced("js", code)),
            None => format!("Call {}:\n\n{}", literal(&call.name), fenced("json", &call.arguments.to_string())),
        },
        Block::Image(image) => format!("*An image ({}).*", literal(&image.mime_type)),
        Block::ToolResult(_) => String::new(),
    }
}

/// A reply that was cut may leave a block open, which would swallow all that follows it.
fn closed(markdown: &str) -> String {
    let followed = format!("{markdown}\n\n# Next");
    let swallows = |(_, range): &(Event<'_>, std::ops::Range<usize>)| range.end == followed.len();
    match Parser::new(&followed).into_offset_iter().find(swallows) {
        Some((Event::Start(Tag::Heading { .. }), _)) | None => markdown.into(),
        Some((Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), range)) => {
            let opening = followed[range].trim_start();
            let fence = String::from_iter(opening.chars().take_while(|mark| opening.starts_with(*mark)));
            format!("{markdown}\n{fence}")
        }
        Some(_) => quoted(markdown),
    }
}

/// Whatever markup the text leaves open ends with the quotation.
fn quoted(text: &str) -> String {
    Vec::from_iter(text.trim_end().lines().map(|line| format!("> {line}"))).join("\n")
}

/// The fence is longer than any that the text holds.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// One line in which nothing is markup.
fn literal(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' | '\r' => " ".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '&' | '#' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.trim().chars().map(escape).collect()
}
