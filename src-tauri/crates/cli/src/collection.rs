//! `collection`: tables that grow from a folder or from scripts.

use std::path::PathBuf;

use readback_types::{Error, ModelRef, Result};
use readback_workbench::batch::BatchTask;
use readback_workbench::collections::{CollectionSummary, Definition, UpdateReport};
use serde_json::json;

use crate::batch::ColumnArgs;
use crate::context::{Context, Exit};
use crate::input::{self, FieldArgs};
use crate::{export, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a collection, or add fields to the one of this name
    Add {
        name: String,
        #[command(flatten)]
        fields: FieldArgs,
        /// A JSON file with a question, in place of fields
        #[arg(long, value_name = "FILE", conflicts_with_all = ["fields", "field"])]
        question: Option<PathBuf>,
        #[command(flatten)]
        setup: Setup,
    },
    /// Read the new and changed files, and any field that a row lacks
    Update {
        name: String,
        /// Read everything anew, which a hosted reader bills. Your reviews hold
        #[arg(long)]
        again: bool,
    },
    /// Export the table, with your reviews applied
    Export {
        name: String,
        #[command(flatten)]
        destination: export::Destination,
    },
    /// List the collections
    List,
    /// Rename a collection, drop a field, or change its folder, locale or reader
    Edit {
        name: String,
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
        /// Take this field or question out of the table
        #[arg(long, value_name = "FIELD")]
        drop: Vec<String>,
        #[command(flatten)]
        setup: Setup,
    },
    /// Erase a collection, with the sources and reviews that nothing else uses. Its folder is left alone
    Remove { name: String },
}

#[derive(clap::Args)]
pub struct Setup {
    /// The folder whose files are its rows. With none, scripts add them
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
    /// Settles 1,234 and 03/04/2026 where the text does not, such as en-US or de-DE
    #[arg(long)]
    locale: Option<String>,
    /// The reader, in place of the default one. A hosted one is sent the folder's files, until you revoke that
    #[arg(long, value_name = "PROVIDER/MODEL")]
    reader: Option<ModelRef>,
}

impl Setup {
    fn over(self, base: Definition) -> Definition {
        Definition {
            task: base.task,
            folder: self.folder.or(base.folder),
            text_column: self.columns.read().or(base.text_column),
            locale: self.locale.or(base.locale),
            reader: self.reader.or(base.reader),
        }
    }
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    match command {
        Command::Add { name, fields, question, setup } => {
            let task = match question {
                Some(file) => BatchTask::Questions(input::questions(&file)?),
                None => BatchTask::Fields(fields.read()?),
            };
            let is_new = workbench.add_collection(name.clone(), setup.over(Definition::of(task))).await?;
            confirm(if is_new { "Added" } else { "Changed" }, &name, context);
        }
        Command::Update { name, again } => return Ok(report(workbench.update_collection(name, again).await?, context)),
        Command::Export { name, destination } => {
            let export = workbench.export_collection(name, destination.format(context)?).await?;
            return destination.deliver(export, context).await;
        }
        Command::List => list(workbench.collections().await?, context),
        Command::Edit { name, rename, drop, setup } => {
            let names_reader = setup.reader.is_some();
            let mut definition = setup.over(workbench.collection_definition(&name).await?);
            let names = definition.task.names();
            if let Some(unknown) = drop.iter().find(|dropped| !names.contains(dropped)) {
                return Err(Error::invalid(format!("It has no field \"{unknown}\". It has {}.", names.join(", "))));
            }
            definition.task = definition.task.only(|name| !drop.contains(name))?;
            let new_name = rename.unwrap_or_else(|| name.clone());
            workbench.edit_collection(name, new_name.clone(), definition, names_reader).await?;
            confirm("Changed", &new_name, context);
        }
        Command::Remove { name } => {
            workbench.remove_collection(name.clone()).await?;
            confirm("Removed", &name, context);
        }
    }
    Ok(Exit::Done)
}

fn confirm(done: &str, name: &str, context: &Context) {
    match context.json {
        true => output::json(&json!({ "name": name })),
        false => note!("{done} the collection \"{name}\"."),
    }
}

fn report(report: UpdateReport, context: &Context) -> Exit {
    if context.json {
        output::json(&report);
    } else {
        let others = [(report.renamed, "renamed"), (report.removed, "removed"), (report.reread, "read again")];
        let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        let (others, open) = (String::from_iter(others), output::count(report.open, "field"));
        out!("{} added, {} changed{others}. {open} open.", report.added, report.changed);
        report.exports.iter().for_each(|path| note!("Left out {path}, which is an export of Readback's."));
        report.unreadable.iter().for_each(|cause| note!("{cause}"));
    }
    if let Some(error) = &report.error {
        note!("error: {error}");
    }
    Exit::done_if(report.error.is_none())
}

fn list(collections: Vec<CollectionSummary>, context: &Context) {
    if context.json {
        return output::json(&collections);
    }
    let rows = collections.into_iter().map(|it| {
        let (rows, open) = (it.tally.rows.to_string(), it.open.to_string());
        let folder = it.definition.folder.map_or("-".into(), |folder| folder.display().to_string());
        [
            it.name,
            rows,
            open,
            it.checked_at.map_or("-".into(), output::time),
            folder,
            it.definition.task.names().join(", "),
        ]
    });
    output::table(["NAME", "ROWS", "OPEN", "UPDATED", "FOLDER", "FIELDS"], rows);
}
