//! `export`, and the options that it shares with `review export` and `collection export`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use readback_review::export::ExportFormat;
use readback_types::{Error, Result};
use readback_workbench::review::Export;

use crate::context::{Context, Exit};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    run: String,
    /// Its readings, even if it returned an array of objects
    #[arg(long)]
    readings: bool,
    #[command(flatten)]
    destination: Destination,
}

#[derive(clap::Args)]
pub struct Destination {
    /// By default the file's extension, else csv (jsonl with --json)
    #[arg(long, value_name = "csv|jsonl|xlsx")]
    format: Option<ExportFormat>,
    /// A CSV of just the values and one status column
    #[arg(long)]
    values: bool,
    /// A CSV of just the items of this table field, one a line
    #[arg(long, value_name = "FIELD")]
    table: Option<String>,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    pub fn format(&self, context: &Context) -> Result<ExportFormat> {
        let by_extension = || self.output.as_ref()?.extension()?.to_str()?.parse().ok();
        let usual =
            if context.json && !self.values && self.table.is_none() { ExportFormat::Jsonl } else { ExportFormat::Csv };
        match self.format.or_else(by_extension).unwrap_or(usual) {
            format if self.table.is_some() && !format.is_csv() => Err(Error::invalid(
                "--table is for CSV. A workbook has a sheet for each table, and JSON Lines its rows.",
            )),
            ExportFormat::Csv if self.values => Ok(ExportFormat::Values),
            _ if self.values => {
                Err(Error::invalid("--values is for CSV. The first sheet of a workbook holds just the values."))
            }
            ExportFormat::Xlsx if self.output.is_none() && io::stdout().is_terminal() => {
                Err(Error::invalid("XLSX is not text. Name a file with --output, or redirect the output to one."))
            }
            format => Ok(format),
        }
    }

    pub async fn deliver(&self, export: Export, context: &Context) -> Result<Exit> {
        let export = match (&self.table, &self.output) {
            (Some(field), _) => export.into_items(field)?,
            (None, None) => export.into_one_stream()?,
            (None, Some(_)) => export,
        };
        let summary = match &self.output {
            Some(path) => context.workbench.save_export(export, path).await?,
            None => {
                context.workbench.note_export(&export.bytes, None).await;
                str::from_utf8(&export.bytes).map_or_else(|_| output::write_bytes(&export.bytes), output::write);
                export.summary
            }
        };
        note!(
            "Exported {}. {}",
            output::count(summary.rows as u64, "row"),
            [summary.beside, summary.notes].concat().join(" ")
        );
        Ok(Exit::Done)
    }
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let format = args.destination.format(context)?;
    args.destination.deliver(context.workbench.export_run(args.run.into(), args.readings, format).await?, context).await
}
