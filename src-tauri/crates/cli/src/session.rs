//! `session`: finding, reading, changing and deleting sessions.

use std::path::PathBuf;

use indicatif::HumanBytes;
use readback_types::{Result, SessionId, ellipsize};
use readback_workbench::conversation::{MessageBody, SearchHit, Transcript, TranscriptFormat};

use crate::context::{Context, Exit};
use crate::{chat, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the sessions, the most recently used first
    List,
    /// Print a session's current branch, with its usage and the ids of your messages
    Show { id: String },
    /// Find words in titles and messages
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: u32,
    },
    /// Export the current branch as Markdown, or all branches as JSON
    Export {
        id: String,
        #[arg(long, value_enum, default_value_t = Format::Markdown)]
        format: Format,
        /// Write to this file
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Give a session another title
    Rename { id: String, title: String },
    /// Make the branch that holds a message the current one
    Branch { message: String },
    /// Show what fills a session's prompt
    Context { id: String },
    /// Summarise a session's older messages now
    #[command(alias = "summarize")]
    Summarise { id: String },
    /// Show the disk use of each session and collection, and of each saved script's store
    Disk,
    /// Erase sessions, with the sources and reviews that no other session uses
    Delete {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    Json,
}

/// Prints `value` as JSON, or as `plainly` does.
fn print<T: serde::Serialize>(context: &Context, value: T, plainly: impl FnOnce(T)) {
    if context.json { output::json(&value) } else { plainly(value) }
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    match command {
        Command::List => print(context, workbench.sessions().await?, |sessions| {
            let sessions = sessions.into_iter().map(|listing| listing.session);
            let rows =
                sessions.map(|session| [session.id.to_string(), output::time(session.updated_at), session.title]);
            output::table(["SESSION", "USED", "TITLE"], rows);
        }),
        Command::Show { id } => print(context, workbench.transcript(id.into(), false).await?, show),
        Command::Search { words, limit } => {
            let mut hits = workbench.search_sessions(words.join(" "), limit.saturating_add(1)).await?;
            let has_more = hits.len() > limit as usize;
            hits.truncate(limit as usize);
            print(context, hits, show_hits);
            if has_more {
                note!("These are the first {limit}. Raise --limit for more.");
            }
        }
        Command::Export { id, format, output: file } => {
            let is_json = context.json || format == Format::Json;
            let format = if is_json { TranscriptFormat::Json } else { TranscriptFormat::Markdown };
            match file {
                Some(path) => workbench.save_session_export(id.into(), format, path).await?,
                None => output::write(&workbench.export_session(id.into(), format).await?),
            }
        }
        Command::Rename { id, title } => workbench.rename_session(id.into(), title).await?,
        Command::Branch { message } => workbench.switch_branch(message.into()).await?,
        Command::Context { id } => print(context, workbench.context_meter(id.into()).await?, |meter| {
            let window = meter.window.map(|window| format!(" of {window}")).unwrap_or_default();
            let parts = [
                ("System prompt", meter.system),
                ("AGENTS.md", meter.workspace_instructions),
                ("Skills", meter.skills),
                ("Tools", meter.tools),
                ("Summary", meter.summary),
                ("Conversation", meter.conversation),
                ("Attachments", meter.attachments),
                ("Tool results", meter.tool_results),
            ];
            let rows = parts.map(|(part, tokens)| [part.into(), tokens.to_string()]);
            output::table(
                ["PART", "TOKENS"],
                rows.into_iter().chain([["All".into(), format!("{}{window}", meter.used)]]),
            );
            let (returned, shown) = (HumanBytes(meter.tool_bytes), HumanBytes(meter.tool_bytes_shown));
            out!("Tools returned {returned}, and {shown} reached the model.");
        }),
        Command::Summarise { id } => {
            let events = workbench.subscribe();
            workbench.summarise_session(id.into()).await?;
            return chat::follow_turn(events, context).await;
        }
        Command::Disk => print(context, workbench.session_disk_use().await?, |sessions| {
            let size = |bytes| HumanBytes(bytes).to_string();
            let rows =
                sessions.into_iter().map(|it| [it.id.to_string(), size(it.bytes), size(it.shared_bytes), it.title]);
            output::table(["SESSION", "OWN", "SHARED", "TITLE"], rows);
        }),
        Command::Delete { ids } => {
            for id in ids {
                workbench.delete_session(SessionId::from(id)).await?;
            }
        }
    }
    Ok(Exit::Done)
}

fn show(transcript: Transcript) {
    output::write(&transcript.markdown());
    note!("\nUsed {}.", chat::describe_totals(&transcript.totals));
    for message in &transcript.messages {
        let others = message.alternatives.iter().filter(|other| **other != message.id);
        let others = Vec::from_iter(others.map(ToString::to_string)).join(", ");
        let others = if others.is_empty() { others } else { format!(" (other branches: {others})") };
        match &message.body {
            MessageBody::User { text, .. } => {
                note!("Message {}: {}{others}", message.id, ellipsize(text.lines().next().unwrap_or_default(), 50));
            }
            _ if !others.is_empty() => note!("Reply {}{others}", message.id),
            _ => {}
        }
    }
}

fn show_hits(hits: Vec<SearchHit>) {
    let rows = hits.into_iter().map(|hit| {
        let words = hit.snippet.into_iter().map(|part| part.text).collect();
        [hit.session.to_string(), ellipsize(&hit.title, 30).into(), words]
    });
    output::table(["SESSION", "TITLE", "WORDS"], rows);
}
