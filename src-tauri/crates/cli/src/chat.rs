//! `chat`: one turn of a conversation.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use readback_types::{Effort, Error, ModelRef, Result, SessionId, Usage, ellipsize};
use readback_workbench::Event;
use readback_workbench::conversation::{
    AttachmentInput, Block, ChatEvent, MessageBody, Progress, SendRequest, Totals, TurnActivity,
};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::context::{Context, Exit};
use crate::{input, output};

/// How long the model may send nothing before that is said.
const NOTABLE_SILENCE: Duration = Duration::from_secs(20);
const EFFORTS: [&str; 8] = ["default", "off", "minimal", "low", "medium", "high", "xhigh", "max"];

#[derive(clap::Args)]
pub struct Args {
    /// What to say, or - for standard input
    #[arg(required_unless_present_any = ["retry", "attach"])]
    prompt: Vec<String>,
    /// The chat model, from now on in this session
    #[arg(long, value_name = "PROVIDER/ID")]
    model: Option<ModelRef>,
    /// How hard the model reasons, from now on in this session
    #[arg(long, value_name = "LEVEL", value_parser = EFFORTS)]
    effort: Option<String>,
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
    // `default` names no effort.
    let effort = args.effort.map(|name| serde_json::from_value::<Effort>(name.into()).ok());
    let session = match args.session.map(SessionId::from) {
        Some(session) if args.retry => {
            if let Some(model) = args.model {
                workbench.set_session_model(session.clone(), model).await?;
            }
            if let Some(effort) = effort {
                workbench.set_session_effort(session.clone(), effort).await?;
            }
            workbench.retry_turn(session.clone(), None).await?;
            session
        }
        session => {
            let request = SendRequest {
                session,
                text: if args.prompt == ["-"] { input::text(Path::new("-"))? } else { args.prompt.join(" ") },
                attachments: Some(args.attach.into_iter().map(|path| AttachmentInput::Path { path }).collect()),
                model: args.model,
                effort,
                workspace: args.workspace,
                instructions: args.instructions,
                replaces: args.edit.map(Into::into),
            };
            workbench.send_message(request).await?.session
        }
    };
    if let Some(Some(wanted)) = effort {
        // The turn is under way, and a remark is no reason to end it.
        let _ = note_other_effort(session, wanted, context).await;
    }
    follow_turn(events, context).await
}

async fn note_other_effort(session: SessionId, wanted: Effort, context: &Context) -> Result<()> {
    let Some(model) = context.workbench.session_detail(session).await?.session.model else { return Ok(()) };
    match context.workbench.effort_choices(model.clone(), Some(wanted)).await?.used {
        None => {
            note!("{model} takes no effort, so none is sent. If it does, give it \"reasoning\": true in models.json.")
        }
        Some(used) if used != wanted => note!("The nearest effort that {model} has is {}.", output::name(&used)),
        Some(_) => {}
    }
    Ok(())
}

/// Shows the turn that has just been started, to its end.
pub async fn follow_turn(mut events: UnboundedReceiver<Event>, context: &Context) -> Result<Exit> {
    let mut display =
        Display { streams: io::stdout().is_terminal(), is_mid_line: false, awaits_model: false, doubtful: 0 };
    loop {
        let event = match tokio::time::timeout(NOTABLE_SILENCE, events.recv()).await {
            Ok(event) => event.ok_or_else(Error::cancelled)?,
            Err(_) => {
                display.show_silence();
                continue;
            }
        };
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
}

struct Display {
    /// A terminal gets words as they come. A pipe gets only whole replies, as one that is cut is asked for again.
    streams: bool,
    is_mid_line: bool,
    awaits_model: bool,
    doubtful: u32,
}

impl Display {
    fn show_silence(&mut self) {
        if std::mem::take(&mut self.awaits_model) {
            self.end_line();
            let seconds = NOTABLE_SILENCE.as_secs();
            note!("The model has sent nothing for {seconds} s. After 5 minutes it is asked again. Ctrl-C stops.");
        }
    }

    fn show(&mut self, event: &Event) {
        self.awaits_model = match event {
            Event::Chat(ChatEvent::ReplyProgress { progress, .. }) => !matches!(progress, Progress::Retry { .. }),
            Event::Chat(ChatEvent::TurnActivity { activity, .. }) => *activity == TurnActivity::Replying,
            _ => self.awaits_model,
        };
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
            Event::Chat(ChatEvent::TurnEnded { session, totals, error }) => {
                if *totals != Totals::NONE {
                    note!("Session {session}: {}.", describe_totals(totals));
                }
                if error.is_some() {
                    note!("Session {session} is saved. To go on from here: readback chat --session {session} --retry");
                }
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
