//! `script`, `replay`, `sample` and `scripts`.

use std::path::{Path, PathBuf};

use readback_store::{RunRow, RunSummary, SavedScript};
use readback_types::{Error, OutputItem, Result, RunId, SessionId};
use readback_workbench::run::{Finished, Started};
use readback_workbench::schedule::Schedule;
use readback_workbench::script::ScriptRequest;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::context::{Context, Exit};
use crate::{input, output, schedule};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A JavaScript file, a saved script's name, or - for standard input
    #[arg(value_name = "FILE|NAME|-")]
    script: PathBuf,
    /// Run in this session, with its store
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The folder for read, ls, write, edit and bash
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Sets inputs.KEY to a text. KEY:=JSON gives any other value
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_input)]
    input: Vec<(String, Value)>,
    /// Save the script under this name first
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
}

#[derive(clap::Args)]
pub struct ReplayArgs {
    run: String,
    /// Run this edited script in place of the recorded one
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Change one of the run's inputs, as for `script`
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_input)]
    input: Vec<(String, Value)>,
    /// Let --yes and --allow also send the calls that were on their way when the run was killed or stopped
    #[arg(long)]
    pub resend: bool,
}

#[derive(clap::Args)]
pub struct SampleArgs {
    /// Read this folder in place of the sample notes
    folder: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
pub enum Saved {
    /// List the saved scripts
    List,
    /// Save a file's script, or a run's, under a name
    Save {
        name: String,
        #[arg(value_name = "FILE|-", required_unless_present = "run")]
        file: Option<PathBuf>,
        /// Take the script of this run
        #[arg(long, conflicts_with = "file")]
        run: Option<String>,
    },
    /// Print a saved script
    Show { name: String },
    /// Delete a saved script, with its store and schedule
    Delete { name: String },
    /// Run a saved script at set times while the window is open
    Schedule(schedule::Args),
    /// Take a script's schedule away
    Unschedule { name: String },
}

pub fn parse_input(written: &str) -> Result<(String, Value), String> {
    let (key, value) = written.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write it as KEY=VALUE")?;
    match key.strip_suffix(':') {
        Some(key) => Ok((key.into(), serde_json::from_str(value).map_err(|cause| format!("not JSON: {cause}"))?)),
        None => Ok((key.into(), value.into())),
    }
}

pub async fn run(args: RunArgs, context: &Context) -> Result<Exit> {
    let (workbench, path) = (&context.workbench, args.script.as_path());
    let mut request = ScriptRequest {
        session: args.session.map(SessionId::from),
        workspace: args.workspace,
        inputs: Some(args.input.into_iter().collect()),
        ..ScriptRequest::default()
    };
    let name = path.to_string_lossy();
    let is_file = path == Path::new("-") || path.exists() && !path.is_dir();
    let code = match is_file {
        true => input::text(path)?,
        false => {
            let missing = |_| Error::invalid(format!("There is no file {name}, and no saved script of that name."));
            request.name = Some(name.to_string());
            workbench.saved_script(name.to_string()).await.map_err(missing)?.code
        }
    };
    if let Some(name) = args.save {
        workbench.save_script(name.clone(), code.clone()).await?;
        request.name = Some(name.trim().into());
    } else if path.is_file() {
        request.title = path.file_name().map(|name| name.to_string_lossy().into());
    }
    report(workbench.start_script(ScriptRequest { code: Some(code), ..request }).await?, context).await
}

pub async fn replay(args: ReplayArgs, context: &Context) -> Result<Exit> {
    let script = args.script.as_deref().map(input::text).transpose()?;
    let run = RunId::from(args.run);
    let mut inputs = context.workbench.run_detail(run.clone()).await?.inputs;
    args.input.into_iter().for_each(|(key, value)| inputs[key] = value);
    report(context.workbench.start_replay(run, script, Some(inputs)).await?, context).await
}

pub async fn sample(args: SampleArgs, context: &Context) -> Result<Exit> {
    report(context.workbench.start_sample(args.folder).await?, context).await
}

#[derive(Serialize)]
struct Report<'a> {
    session: &'a SessionId,
    run: &'a RunId,
    ok: bool,
    value: Option<&'a RawValue>,
    output: &'a [OutputItem],
    error: Option<&'a str>,
    /// How many values the script got as `null` because they wait for a review.
    open: usize,
}

async fn report(started: Started, context: &Context) -> Result<Exit> {
    let Finished { row: RunRow { summary, value, output, .. }, unsaved, withheld } = started.finished().await?;
    let unsaved = unsaved.map(|error| format!("The run is not saved. {error}"));
    let errors = Vec::from_iter(summary.error.as_ref().map(ToString::to_string).into_iter().chain(unsaved));
    let error = (!errors.is_empty()).then(|| errors.join("\n"));
    if context.json {
        let value = value.as_deref().and_then(|json| serde_json::from_str(json).ok());
        let (session, run, error) = (&summary.session, &summary.id, error.as_deref());
        output::json(&Report {
            session,
            run,
            ok: error.is_none(),
            value,
            output: &output,
            error,
            open: withheld.count(),
        });
    } else {
        for item in &output {
            match item {
                OutputItem::Text { text } | OutputItem::Console { text } => out!("{text}"),
                OutputItem::Image(image) => note!("[An image ({}). --json gives its data.]", image.mime_type),
            }
        }
        if let Some(json) = value {
            out!("{}", serde_json::from_str::<String>(&json).unwrap_or(json));
        }
        error.iter().for_each(|error| note!("error: {error}"));
        withheld.describe().iter().for_each(|withheld| note!("{withheld}"));
        note_summary(&summary);
    }
    Ok(Exit::done_if(error.is_none()))
}

/// Gives the ids that later commands need, and what the run leaves to review.
pub fn note_summary(run: &RunSummary) {
    let (calls, ms) = (output::count(run.tally.calls, "call"), run.ms.unwrap_or_default());
    let failed =
        if run.tally.failed > 0 { format!(" ({} failed or cancelled)", run.tally.failed) } else { String::new() };
    note!("Run {} in session {}: {calls}{failed}, {ms:.0} ms.", run.id, run.session);
    if run.tally.kept > 0 {
        note!("{} kept from before, at no cost.", output::count(run.tally.kept, "reading"));
    }
    if run.tally.doubtful > 0 {
        note!("{} to review. See `readback review list`.", output::count(run.tally.doubtful, "field"));
    }
}

pub async fn manage(command: Saved, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    match command {
        Saved::List => list(context).await?,
        Saved::Save { name, file, run } => {
            let code = match run {
                Some(run) => workbench.run_detail(run.into()).await?.script,
                None => file.as_deref().map(input::text).transpose()?,
            };
            workbench.save_script(name, code.ok_or_else(|| Error::invalid("That run has no script."))?).await?;
        }
        Saved::Show { name } => output::write(&workbench.saved_script(name).await?.code),
        Saved::Delete { name } => workbench.delete_script(name).await?,
        Saved::Schedule(args) => schedule::run(args, context).await?,
        Saved::Unschedule { name } => workbench.remove_schedule(name).await?,
    }
    Ok(Exit::Done)
}

async fn list(context: &Context) -> Result<()> {
    #[derive(Serialize)]
    struct Listed<'a> {
        #[serde(flatten)]
        script: SavedScript,
        schedule: Option<&'a Schedule>,
    }
    let (scripts, schedules) = (context.workbench.saved_scripts().await?, context.workbench.schedules().await?);
    let listed = scripts
        .into_iter()
        .map(|script| Listed { schedule: schedules.iter().find(|schedule| schedule.script == script.name), script });
    if context.json {
        output::json(&Vec::from_iter(listed));
        return Ok(());
    }
    let row = |Listed { script, schedule }: Listed| {
        let [when, next, last] = schedule.map_or_else(Default::default, |it| {
            [it.written.clone(), it.next.map(output::time).unwrap_or_default(), schedule::last_run(it)]
        });
        [script.name, output::time(script.updated_at), when, next, last]
    };
    output::table(["NAME", "SAVED", "SCHEDULE", "NEXT", "LAST"], listed.map(row));
    Ok(())
}
