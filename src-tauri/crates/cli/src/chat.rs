//! `chat`: one turn of a conversation.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use readback_types::{Error, ModelRef, Result, SessionId, Usage, ellipsize};
use readback_workbench::Event;
use readback_workbench::conversation::{
    AttachmentInput, Block, ChatEvent, MessageBody, Progress, SendRequest, Totals, TurnActivity,
};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::context::{Context, Exit};
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// What to say, or - for standard input
    #[arg(required_unless_present_any = ["retry", "attach"])]
    prompt: Vec<String>,
    /// The chat model, from now on in this session
    #[arg(long, value_name = "PROVIDER/ID")]
    model: Option<ModelRef>,
    /// Go on in this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The folder for read, ls, write, edit and bash
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Attach a file or an image
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Your own instructions for this session
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// Send in place of this earlier message of yours, as a new branch
    #[arg(long, value_name = "MESSAGE")]
    edit: Option<String>,
    /// Go on after a stop or a failure, with no new message
    #[arg(long, requires = "session", conflicts_with_all = ["prompt", "attach", "edit", "workspace", "instructions"])]
    retry: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    let events = workbench.subscribe();
    match args.session.map(SessionId::from) {
        Some(session) if args.retry => {
            if let Some(model) = args.model {
                workbench.set_session_model(session.clone(), model).await?;
            }
            workbench.retry_turn(session, None).await?;
        }
        session => {
            let request = SendRequest {
                session,
                text: if args.prompt == ["-"] { input::text(Path::new("-"))? } else { args.prompt.join(" ") },
                attachments: Some(args.attach.into_iter().map(|path| AttachmentInput::Path { path }).collect()),
                model: args.model,
                workspace: args.workspace,
                instructions: args.instructions,
                replaces: args.edit.map(Into::into),
            };
            workbench.send_message(request).await?;
        }
    }
    follow_turn(events, context).await
}

/// Shows the turn that has just been started, to its end.
pub async fn follow_turn(mut events: UnboundedReceiver<Event>, context: &Context) -> Result<Exit> {
    let mut display = Display { streams: io::stdout().is_terminal(), is_mid_line: false, doubtful: 0 };
    while let Some(event) = events.recv().await {
        match &event {
            Event::Changed { .. } => {}
            _ if context.json => output::json(&event),
            _ => display.show(&event),
        }
        if let Event::Chat(ChatEvent::TurnEnded { error, .. }) = event {
            error.iter().for_each(|error| note!("error: {error}"));
            return Ok(Exit::done_if(error.is_none()));
        }
    }
    Err(Error::cancelled())
}

struct Display {
    /// A terminal gets words as they come. A pipe gets only whole replies, as one that is cut is asked for again.
    streams: bool,
    is_mid_line: bool,
    doubtful: u32,
}

impl Display {
    fn show(&mut self, event: &Event) {
        match event {
            Event::Chat(ChatEvent::ReplyProgress { progress: Progress::Text { text, .. }, .. }) if self.streams => {
                output::write(text);
                self.is_mid_line = !text.ends_with('\n');
            }
            Event::Chat(ChatEvent::ReplyProgress { progress: Progress::Retry { wait_ms, cause, .. }, .. }) => {
                self.end_line();
                note!("{cause} Trying again in {:.1} s.", *wait_ms as f64 / 1e3);
            }
            Event::Chat(ChatEvent::TurnActivity { activity: TurnActivity::Summarising, .. }) => {
                note!("Summarising the older messages to make room.");
            }
            Event::Chat(ChatEvent::MessageAdded { message, .. }) => {
                self.end_line();
                self.show_message(&message.body);
            }
            Event::RunEnded { run } => {
                let (status, calls) = (output::name(&run.status), output::count(run.tally.calls, "call"));
                note!("{} {status}: {calls}, {:.0} ms, run {}", run.title, run.ms.unwrap_or_default(), run.id);
                self.doubtful += run.tally.doubtful;
            }
            Event::Chat(ChatEvent::TurnEnded { session, totals, error: None }) if *totals == Totals::NONE => {
                note!("Session {session}: there was nothing to do.");
            }
            Event::Chat(ChatEvent::TurnEnded { session, totals, .. }) if *totals == Totals::NONE => {
                note!("Session {session} is saved. To go on from here: readback chat --session {session} --retry");
            }
            Event::Chat(ChatEvent::TurnEnded { session, totals, .. }) => {
                note!("Session {session}: {}.", describe_totals(totals));
                if self.doubtful > 0 {
                    note!("{} to review. See `readback review list`.", output::count(self.doubtful, "field"));
                }
            }
            _ => {}
        }
    }

    fn show_message(&self, body: &MessageBody) {
        match body {
            MessageBody::Assistant { blocks, hit_output_limit, .. } => {
                for block in blocks {
                    match block {
                        Block::Text { text } if !self.streams => out!("{}", text.trim_end()),
                        Block::Image(image) => note!("[An image ({}). --json gives its data.]", image.mime_type),
                        _ => {}
                    }
                }
                if *hit_output_limit {
                    note!("The reply ended at the model's output limit.");
                }
            }
            MessageBody::ToolResult { name, text, is_error: true, .. } => {
                note!("{name} told the model: {}", ellipsize(text, 600));
            }
            MessageBody::Notice { text, .. } => note!("{text}"),
            _ => {}
        }
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            out!("");
        }
    }
}

fn describe(usage: &Usage) -> String {
    let cached = if usage.cache_read > 0 { format!(" ({} cached)", usage.cache_read) } else { String::new() };
    let cost = usage.cost.map_or("cost unknown".into(), |dollars| format!("${dollars:.4}"));
    format!("{}{cached}, {cost}", output::count(usage.total_tokens(), "token"))
}

pub fn describe_totals(totals: &Totals) -> String {
    match totals.specialists == Usage::FREE {
        true => describe(&totals.total),
        false => format!("{}; of that, specialists {}", describe(&totals.total), describe(&totals.specialists)),
    }
}
