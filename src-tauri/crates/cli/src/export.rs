//! `export`, and the options that it shares with `review export`.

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
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    pub fn format(&self, context: &Context) -> Result<ExportFormat> {
        let by_extension = || self.output.as_ref()?.extension()?.to_str()?.parse().ok();
        let usual = if context.json { ExportFormat::Jsonl } else { ExportFormat::Csv };
        match self.format.or_else(by_extension).unwrap_or(usual) {
            ExportFormat::Xlsx if self.output.is_none() && io::stdout().is_terminal() => {
                Err(Error::invalid("XLSX is not text. Name a file with --output, or redirect the output to one."))
            }
            format => Ok(format),
        }
    }

    pub fn deliver(&self, export: Export) -> Result<Exit> {
        match (&self.output, str::from_utf8(&export.bytes)) {
            (Some(path), _) => export.save(path)?,
            (None, Ok(text)) => output::write(text),
            (None, Err(_)) => output::write_bytes(&export.bytes),
        }
        note!("Exported {}. {}", output::count(export.summary.rows as u64, "row"), export.summary.notes.join(" "));
        Ok(Exit::Done)
    }
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let format = args.destination.format(context)?;
    args.destination.deliver(context.workbench.export_run(args.run.into(), args.readings, format).await?)
}
