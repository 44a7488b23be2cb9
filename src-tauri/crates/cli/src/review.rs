//! `review`: the queue of doubtful fields.

use readback_review::table::PartId;
use readback_review::{Doubt, QueueEntry, ReviewField};
use readback_store::review::QueueFilter;
use readback_types::{FieldId, ModelRef, Result, ellipsize};
use readback_workbench::review::{ReviewAction, ReviewDocument};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::{export, output, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the open fields, one document of each layout first
    List {
        /// Only this run's
        #[arg(long)]
        run: Option<String>,
        /// Only this collection's
        #[arg(long, value_name = "NAME")]
        collection: Option<String>,
        /// Only fields with this name
        #[arg(long, value_name = "NAME")]
        field: Option<String>,
    },
    /// Show a table's rows, each with its id, and the checks that fail
    Show { id: String },
    /// Add an empty row to a table: after the row with this id, or at the end of the table with it
    AddRow { id: String },
    /// Take the reader's guess as the value, keep a table's row, or confirm a table
    Accept { id: String },
    /// Give a field its value, which is checked against its type
    Correct {
        id: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Mark a field absent: the source does not say. Of a table's row, remove it
    Reject { id: String },
    /// Take back a field's last review
    Undo { id: String },
    /// Put the classifier answers of a run or a collection in the queue
    Answers {
        #[arg(required_unless_present = "collection")]
        run: Option<String>,
        #[arg(long, value_name = "NAME", conflicts_with = "run")]
        collection: Option<String>,
        /// Only those less sure than this; 0 takes them all out again
        #[arg(long, value_name = "PROBABILITY", value_parser = probability)]
        below: Option<f64>,
    },
    /// Put a random sample of a reader's accepted values in the queue
    SpotCheck {
        /// Such as local/extractor
        #[arg(value_name = "P/M")]
        reader: ModelRef,
        /// Only fields with this name
        #[arg(long, value_name = "NAME")]
        field: Option<String>,
        #[arg(long, value_name = "N", default_value_t = 20)]
        size: u32,
    },
    /// Take a run's open fields, or the spot checks, out of the queue with no review
    #[command(group(clap::ArgGroup::new("which").required(true).multiple(true).args(["run", "spot_checks"])))]
    Withdraw {
        /// This run's
        #[arg(long)]
        run: Option<String>,
        /// The values that a spot check drew
        #[arg(long)]
        spot_checks: bool,
        /// Put them back
        #[arg(long)]
        undo: bool,
    },
    /// Export the reviewed documents; as jsonl they are a set for `eval`
    Export(export::Destination),
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("give a number from 0 to 1, such as 0.8")
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    match command {
        Command::List { run, collection, field } => {
            if let Some(name) = &collection {
                workbench.collection_definition(name).await?;
            }
            list(QueueFilter { run: run.map(Into::into), collection, field, ..Default::default() }, context).await?
        }
        Command::Accept { id } => decide(id.into(), ReviewAction::Accept, context).await?,
        Command::Correct { id, value } => {
            decide(id.into(), ReviewAction::Correct { text: value, spans: Vec::new() }, context).await?;
        }
        Command::Reject { id } => decide(id.into(), ReviewAction::Reject, context).await?,
        Command::Show { id } => table::show(id.into(), context).await?,
        Command::AddRow { id } => table::add_row(id, context).await?,
        Command::Undo { id } => {
            if let Some(part) = PartId::parse(&id) {
                return table::decide(part, None, context).await.map(|()| Exit::Done);
            }
            let id = FieldId::from(id);
            workbench.undo_reviews(vec![id.clone()]).await?;
            show(&id, &workbench.review_document(workbench.review_entry(id.clone()).await?.reading).await?, 0, context);
        }
        Command::Answers { run, collection, below } => {
            let within = QueueFilter { run: run.map(Into::into), collection, ..Default::default() };
            show_queued(workbench.queue_answers(within, below.unwrap_or(f64::MAX)).await?, "answer", context);
        }
        Command::SpotCheck { reader, field, size } => {
            show_queued(workbench.spot_check(reader, field, size).await?, "value", context)
        }
        Command::Withdraw { run, spot_checks, undo } => {
            let doubt = spot_checks.then_some(Doubt::SpotCheck);
            withdraw(QueueFilter { run: run.map(Into::into), doubt, ..Default::default() }, undo, context).await?;
        }
        Command::Export(destination) => {
            return destination.deliver(workbench.export_reviews(destination.format(context)?).await?, context).await;
        }
    }
    Ok(Exit::Done)
}

async fn list(filter: QueueFilter, context: &Context) -> Result<()> {
    let entries = context.workbench.review_queue(filter, u32::MAX).await?;
    if context.json {
        // An entry by itself gives only the number of a table's rows.
        let whole = |entry: QueueEntry| {
            let mut written = json!(entry);
            written["guess"] = entry.guess;
            written
        };
        output::json(&Vec::from_iter(entries.into_iter().map(whole)));
    } else if entries.is_empty() {
        note!("Nothing waits for review.");
    } else {
        let rows = entries.into_iter().map(|entry| {
            let guess = ellipsize(&entry.text, 40).into();
            let confidence = entry.confidence.map_or("-".into(), |confidence| format!("{confidence:.2}"));
            [
                entry.id.to_string(),
                entry.field,
                guess,
                confidence,
                output::name(&entry.reason),
                ellipsize(&entry.title, 60).into(),
            ]
        });
        output::table(["ID", "FIELD", "GUESS", "CONFIDENCE", "REASON", "DOCUMENT"], rows);
    }
    Ok(())
}

async fn decide(id: FieldId, action: ReviewAction, context: &Context) -> Result<()> {
    if let Some(part) = PartId::parse(id.as_str()) {
        return table::decide(part, Some(action), context).await;
    }
    let document = context.workbench.review_field(id.clone(), action).await?;
    show(&id, &document, context.workbench.settled_by(vec![id.clone()]).await?.count, context);
    Ok(())
}

async fn withdraw(filter: QueueFilter, undo: bool, context: &Context) -> Result<()> {
    let workbench = &context.workbench;
    if undo {
        let fields = workbench.withdrawn_fields(filter).await?;
        let count = fields.len() as u32;
        return workbench.restore_fields(fields).await.map(|()| show_queued(count, "field", context));
    }
    let count = workbench.withdraw_fields(filter).await?.len() as u32;
    match context.json {
        true => output::json(&json!({"withdrawn": count})),
        false => out!("Withdrew {}.", output::count(count, "field")),
    }
    Ok(())
}

/// The field as it now stands, and how many others its review took out of the queue.
fn show(id: &FieldId, document: &ReviewDocument, settled: u32, context: &Context) {
    for ReviewField { name, state, value, .. } in document.reading.fields.iter().filter(|field| field.id == *id) {
        match context.json {
            true if settled == 0 => output::json(&json!({"id": id, "field": name, "status": state, "value": value})),
            true => {
                output::json(&json!({"id": id, "field": name, "status": state, "value": value, "settled": settled}))
            }
            false if settled > 0 => out!("{name} = {value} ({}). This settled {settled} more.", output::name(state)),
            false => out!("{name} = {value} ({})", output::name(state)),
        }
    }
}

fn show_queued(count: u32, noun: &str, context: &Context) {
    match context.json {
        true => output::json(&json!({"queued": count})),
        false => out!("Queued {}.", output::count(count, noun)),
    }
}
