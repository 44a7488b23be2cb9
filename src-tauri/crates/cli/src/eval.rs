//! `eval`.

use std::path::PathBuf;

use chrono::NaiveDate;
use readback_types::{ModelRef, Result, ellipsize};
use readback_workbench::batch::{BatchTask, ExtractOptions};
use readback_workbench::eval::{EvalReport, EvalRequest, EvalScript, LearningPoint, ReaderScore};
use serde_json::Value;

use crate::context::{Context, Exit};
use crate::input::{self, FieldArgs};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Lines of {"id", "text", "expected"} for fields, or of {"id", "text", "label"} for a question. A line may have a
    /// "file" in place of "text", and "fields" of its own
    set: PathBuf,
    #[command(flatten)]
    fields: FieldArgs,
    /// A JSON file with the question that the set's labels answer
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fields", "field"])]
    question: Option<PathBuf>,
    /// A reader to score, in place of the default one. Repeat it to compare. A hosted one is sent the set's text, and
    /// the files that it names in its own folder
    #[arg(long, value_name = "PROVIDER/MODEL")]
    reader: Vec<ModelRef>,
    /// Your own parser: a script that gets inputs.text, and returns an object of fields or a label
    #[arg(long, value_name = "FILE")]
    script: Vec<PathBuf>,
    /// Only the first N labelled rows
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Review the first N rows as their labels say, and print how the scores on the other rows grow. Nothing is kept
    #[arg(long, value_name = "N", conflicts_with_all = ["question", "script"])]
    learn: Option<u32>,
    /// The day that dates count from, in rows with no referenceDate
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = input::day)]
    reference_date: Option<NaiveDate>,
    /// The locale of rows with none, such as en-US or de-DE
    #[arg(long)]
    locale: Option<String>,
    /// The least confidence at which a value is accepted [default: 0.8]
    #[arg(long, value_name = "0..1")]
    threshold: Option<f64>,
    /// Also list the answers that were wrong or withheld
    #[arg(long)]
    misses: bool,
}

impl Args {
    pub fn consented_paths(&self) -> Vec<String> {
        let folder = self.set.with_file_name(".");
        let paths = [&self.set, &folder].map(|path| input::consent_for(path));
        if self.reader.is_empty() { Vec::new() } else { paths.into() }
    }
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let Args {
        set,
        fields,
        question,
        reader: readers,
        script,
        limit,
        learn,
        reference_date,
        locale,
        threshold,
        misses,
    } = args;
    let task = match question {
        Some(path) => Some(BatchTask::Questions(input::questions(&path)?)),
        None => fields.read_if_named()?.map(BatchTask::Fields),
    };
    let load = |path: &PathBuf| Ok(EvalScript { name: path.display().to_string(), code: input::text(path)? });
    let scripts = script.iter().map(load).collect::<Result<_>>()?;
    let options = ExtractOptions { reference_date, locale, threshold, ..ExtractOptions::default() };
    let report = context.workbench.eval(EvalRequest { set, task, readers, scripts, limit, learn, options }).await?;
    if context.json {
        output::json(&report);
    } else {
        print(&report, misses);
        if !report.unscored.is_empty() {
            note!("Labelled, but not scored: {}", report.unscored.join(", "));
        }
    }
    for ReaderScore { reader, failed, error, .. } in &report.readers {
        if let Some(error) = error {
            note!("error: {reader} failed on {failed} of {}. The first: {error}", output::count(report.rows, "row"));
        }
    }
    Ok(Exit::done_if(report.readers.iter().all(|score| score.error.is_none())))
}

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", share * 100.0))
}

fn print(report: &EvalReport, with_misses: bool) {
    let readers = || report.readers.iter();
    out!("{}, threshold {}\n", output::count(report.rows, "row"), report.threshold);
    if readers().any(|score| score.total.is_some()) {
        let header =
            ["READER", "FIELD", "CORRECT", "WRONG", "ABSTAINED", "PRECISION", "COVERAGE", "TOP-1", "LOST", "NEEDLESS"];
        output::table(header, readers().flat_map(field_rows));
    }
    if readers().any(|score| score.table_total.is_some()) {
        if readers().any(|score| score.total.is_some()) {
            out!("");
        }
        let header = ["READER", "TABLE", "PRESENT", "ACCEPTED", "EXACT", "LOST", "TABLE F1", "TABLE PRECISION"];
        output::table(header, readers().flat_map(table_rows));
    }
    if readers().any(|score| !score.questions.is_empty()) {
        let header = ["READER", "QUESTION", "CORRECT", "ACCURACY", "CONFIDENT", "THEIR ACCURACY", "CALIBRATION ERROR"];
        output::table(header, readers().flat_map(question_rows));
    }
    if readers().any(|score| !score.learning.is_empty()) {
        out!("");
        let header = ["READER", "REVIEWED", "PRECISION", "COVERAGE", "WRONG", "ABSTAINED", "TIME"];
        output::table(header, readers().flat_map(learning_rows));
    }
    out!("");
    output::table(["READER", "FAILED", "TOKENS", "COST", "TIME"], readers().map(cost_row));
    if with_misses {
        out!("");
        output::table(
            ["READER", "ID", "FIELD", "EXPECTED", "GUESS", "CONFIDENCE", "OUTCOME"],
            readers().flat_map(miss_rows),
        );
    }
}

fn field_rows(score: &ReaderScore) -> impl Iterator<Item = [String; 10]> {
    let total = score.total.iter().filter(|_| score.fields.len() > 1).map(|total| ("(all)", total));
    score.fields.iter().map(|(name, field)| (name.as_str(), field)).chain(total).map(|(name, field)| {
        let [correct, wrong, abstained] =
            [field.correct_accepted, field.wrong_accepted, field.abstained].map(|count| count.to_string());
        let [precision, coverage, top1, lost, needless] =
            [field.precision, field.coverage, field.top1, field.lost, field.needless].map(percent);
        [score.reader.clone(), name.into(), correct, wrong, abstained, precision, coverage, top1, lost, needless]
    })
}

fn table_rows(score: &ReaderScore) -> impl Iterator<Item = [String; 8]> {
    let total = score.table_total.iter().filter(|_| score.tables.len() > 1).map(|total| ("(all)", total));
    score.tables.iter().map(|(name, table)| (name.as_str(), table)).chain(total).map(|(name, table)| {
        let [present, accepted, exact, lost] =
            [table.present, table.accepted, table.exact, table.lost].map(|count| count.to_string());
        [score.reader.clone(), name.into(), present, accepted, exact, lost, percent(table.f1), percent(table.precision)]
    })
}

fn learning_rows(reader: &ReaderScore) -> impl Iterator<Item = [String; 7]> {
    reader.learning.iter().map(|LearningPoint { reviewed, ms, score }| {
        let [precision, coverage] = [score.precision, score.coverage].map(percent);
        let [reviewed, wrong, abstained] =
            [*reviewed, score.wrong_accepted, score.abstained].map(|count| count.to_string());
        [reader.reader.clone(), reviewed, precision, coverage, wrong, abstained, format!("{:.2} s", ms / 1e3)]
    })
}

fn question_rows(score: &ReaderScore) -> impl Iterator<Item = [String; 7]> {
    score.questions.iter().map(|(id, question)| {
        let [accuracy, confident_accuracy, error] =
            [question.accuracy, question.confident_accuracy, question.calibration_error].map(percent);
        let correct = format!("{} of {}", question.correct, question.labelled);
        [score.reader.clone(), id.clone(), correct, accuracy, question.confident.to_string(), confident_accuracy, error]
    })
}

fn cost_row(score: &ReaderScore) -> [String; 5] {
    let tokens = score.usage.map_or("-".into(), |usage| usage.total_tokens().to_string());
    let cost =
        score.usage.map_or("-".into(), |usage| usage.cost.map_or("unknown".into(), |cost| format!("${cost:.4}")));
    [score.reader.clone(), score.failed.to_string(), tokens, cost, format!("{:.2} s", score.ms / 1e3)]
}

fn miss_rows(score: &ReaderScore) -> impl Iterator<Item = [String; 7]> {
    let short = |value: &Value| ellipsize(&crate::batch::plain(value), 48).into_owned();
    score.misses.iter().map(move |miss| {
        let confidence = miss.confidence.map_or("-".into(), |confidence| format!("{confidence:.2}"));
        let outcome = match miss.reason {
            _ if miss.accepted => "wrong".into(),
            _ if miss.lost => "lost".into(),
            Some(reason) => format!("abstained: {}", output::name(&reason).replace('_', " ")),
            None => "abstained".into(),
        };
        [
            score.reader.clone(),
            short(&miss.id),
            miss.field.clone(),
            short(&miss.expected),
            short(&miss.guess),
            confidence,
            outcome,
        ]
    })
}
