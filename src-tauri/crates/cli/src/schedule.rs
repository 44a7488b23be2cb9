//! `scripts schedule`.

use std::path::PathBuf;

use readback_types::{Error, Result};
use readback_workbench::schedule::Schedule;
use serde_json::Value;

use crate::context::Context;
use crate::output;
use crate::script::parse_input;

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// Cron, such as '30 8 * * MON-FRI', or words, such as 'every weekday at 8:30'. Without it, the schedule is shown
    #[arg(value_name = "CRON|WORDS")]
    when: Vec<String>,
    /// The folder for read, ls, write, edit and bash
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Sets inputs.KEY to a text. KEY:=JSON gives any other value
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_input)]
    input: Vec<(String, Value)>,
}

async fn find(name: &str, context: &Context) -> Result<Option<Schedule>> {
    Ok(context.workbench.schedules().await?.into_iter().find(|schedule| schedule.script == name))
}

/// What is not given stays as it was.
pub async fn run(Args { name, when, workspace, input }: Args, context: &Context) -> Result<()> {
    context.workbench.saved_script(name.clone()).await?;
    let none = || Error::not_found(format!("\"{name}\" has no schedule. Give one, such as 'every day at 8am'."));
    if !when.is_empty() || workspace.is_some() || !input.is_empty() {
        let earlier = find(&name, context).await?;
        let when = match &earlier {
            _ if !when.is_empty() => when.join(" "),
            Some(earlier) => earlier.written.clone(),
            None => return Err(none()),
        };
        let mut inputs = earlier.as_ref().and_then(|it| it.inputs.as_object().cloned()).unwrap_or_default();
        inputs.extend(input);
        let workspace = workspace.or(earlier.and_then(|earlier| earlier.workspace));
        context.workbench.set_schedule(name.clone(), when, Some(inputs.into()), workspace).await?;
        note!("It runs while Readback's window is open, and asks there for any approval that it needs.");
    }
    let schedule = find(&name, context).await?.ok_or_else(none)?;
    if context.json {
        output::json(&schedule);
        return Ok(());
    }
    out!("{} ({})", schedule.timing.meaning, schedule.timing.cron);
    out!("Next: {}", Vec::from_iter(schedule.timing.upcoming.iter().copied().map(output::time)).join(", "));
    out!("Last: {}", last_run(&schedule));
    if schedule.inputs.as_object().is_some_and(|inputs| !inputs.is_empty()) {
        out!("Inputs: {}", schedule.inputs);
    }
    schedule.workspace.iter().for_each(|folder| out!("Folder: {}", folder.display()));
    Ok(())
}

pub fn last_run(schedule: &Schedule) -> String {
    match (&schedule.last, &schedule.problem) {
        (Some(run), _) => format!("{}, {} (run {})", output::time(run.started_at), output::name(&run.status), run.id),
        (None, Some(problem)) => problem.clone(),
        (None, None) => "none".into(),
    }
}
