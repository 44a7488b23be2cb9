//! `mcp import`.

use std::collections::HashMap;
use std::path::PathBuf;

use readback_types::{Error, Result};
use readback_workbench::servers::{ImportCandidate, ImportStatus};
use serde_json::json;

use super::sealing::SealingArgs;
use crate::context::{Context, Exit};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The settings of Claude Desktop, Claude Code, Cursor, VS Code, Codex or Pi
    file: Option<PathBuf>,
    /// Only this server
    #[arg(long, value_name = "NAME", requires = "file")]
    only: Vec<String>,
    #[command(flatten)]
    sealing: SealingArgs,
    /// Replace servers of the same name, and keep their rules
    #[arg(long, requires = "file")]
    replace: bool,
    /// Show what would be imported, and change nothing
    #[arg(long, requires = "file")]
    dry_run: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    let Some(path) = args.file else {
        match workbench.import_places().await? {
            places if context.json => output::json(&places),
            places if places.is_empty() => note!("No other client's servers were found. Name a file to import."),
            places => output::table(
                ["CLIENT", "FILE"],
                places.iter().map(|place| [place.client.into(), place.path.display().to_string()]),
            ),
        }
        return Ok(Exit::Done);
    };
    let mut candidates = workbench.preview_import(path.clone(), None).await?;
    let choices = args.sealing.among(candidates.iter().flat_map(|candidate| &candidate.values))?;
    let sealing = HashMap::from_iter(candidates.iter().map(|candidate| (candidate.name.clone(), choices.clone())));
    if !choices.is_empty() {
        candidates = workbench.preview_import(path.clone(), Some(sealing.clone())).await?;
    }
    if let Some(missing) = args.only.iter().find(|name| !candidates.iter().any(|candidate| candidate.name == **name)) {
        return Err(Error::not_found(format!("{} has no server \"{missing}\". --dry-run lists them.", path.display())));
    }
    candidates.retain(|candidate| args.only.is_empty() || args.only.contains(&candidate.name));
    let is_wanted = |candidate: &ImportCandidate| match candidate.status {
        ImportStatus::New => true,
        ImportStatus::Itself => false,
        _ => args.replace,
    };
    let names = candidates
        .iter()
        .filter(|candidate| is_wanted(candidate) && !args.dry_run)
        .map(|candidate| candidate.name.clone());
    let outcomes = workbench.import_servers(path, names.collect(), Some(sealing)).await?;

    let (mut report, mut failed) = (Vec::new(), false);
    for candidate in &candidates {
        let refusal =
            outcomes.iter().find(|outcome| outcome.name == candidate.name).and_then(|outcome| outcome.error.as_ref());
        let error = candidate.problem.as_ref().or(refusal);
        let result = match candidate.status {
            _ if error.is_some() => "not imported",
            _ if is_wanted(candidate) && args.dry_run => "would be imported",
            _ if is_wanted(candidate) => "imported",
            ImportStatus::Itself => "skipped, as it is Readback itself",
            ImportStatus::Same => "already here",
            ImportStatus::Differs => "skipped, as the name is taken by one that differs (--replace updates it)",
            _ => "skipped, as the name is taken (--replace replaces it)",
        };
        failed |= error.is_some();
        let ImportCandidate { name, target, secrets, notes, .. } = candidate;
        report.push(json!({ "name": name, "result": result, "target": target, "secrets": secrets, "notes": notes, "error": error }));
        if !context.json {
            out!("{name}: {result}\n  {target}");
            if !secrets.is_empty() {
                out!("  For the secret store: {}.", secrets.join(", "));
            }
            notes.iter().for_each(|note| out!("  {note}"));
        }
        error.iter().for_each(|error| note!("error: {name}: {error}"));
    }
    if context.json {
        output::json(&report);
    }
    Ok(Exit::done_if(!failed))
}
