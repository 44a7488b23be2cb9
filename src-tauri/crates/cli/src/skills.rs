//! `skills`: what the chat model is offered, and why a skill is not.

use std::path::PathBuf;

use readback_types::{Result, ellipsize};
use readback_workbench::skills::Skill;

use crate::context::{Context, Exit};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Also list this workspace's skills
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let skills = context.workbench.skills(args.workspace).await?;
    let row = |Skill { name, path, description, problem, .. }| {
        let about =
            problem.map_or_else(|| ellipsize(&description, 80).into(), |problem| format!("Not used. {problem}"));
        [name, path.display().to_string(), about]
    };
    match context.json {
        true => output::json(&skills),
        false => output::table(["SKILL", "FILE", "ABOUT"], skills.into_iter().map(row)),
    }
    Ok(Exit::Done)
}
