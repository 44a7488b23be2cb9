//! `lessons`: what the reader has learned from reviews.

use readback_review::learning::ListedLesson;
use readback_types::lesson::LessonId;
use readback_types::{Error, Result, ellipsize};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List what each review taught, layout by layout
    List,
    /// Forget lessons. Their reviews stay, and what they settled goes back to the queue
    Forget(Chosen),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Chosen {
    /// From `lessons list`
    #[arg(value_name = "ID")]
    ids: Vec<LessonId>,
    /// All those of one layout
    #[arg(long, value_name = "LAYOUT")]
    layout: Option<LessonId>,
    /// All those about fields with this name
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Every lesson
    #[arg(long)]
    all: bool,
}

impl Chosen {
    fn has(&self, lesson: &ListedLesson) -> bool {
        let is_in_group = self.layout == Some(lesson.layout) || self.field.as_ref() == Some(&lesson.field);
        self.all || is_in_group || self.ids.contains(&lesson.id)
    }
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    let lessons = context.workbench.lessons().await?;
    match command {
        Command::List if context.json => output::json(&lessons),
        Command::List if lessons.is_empty() => {
            note!("Nothing has been learned yet. Review a field to teach the reader.")
        }
        Command::List => {
            let row = |ListedLesson { id, layout, field, teaches, document, .. }: ListedLesson| {
                [id.to_string(), layout.to_string(), field, teaches, ellipsize(&document, 60).into()]
            };
            output::table(["ID", "LAYOUT", "FIELD", "STANDS", "DOCUMENT"], lessons.into_iter().map(row));
        }
        Command::Forget(chosen) => {
            let ids = Vec::from_iter(lessons.iter().filter(|lesson| chosen.has(lesson)).map(|lesson| lesson.id));
            if !chosen.all && ids.is_empty() || chosen.ids.iter().any(|id| !ids.contains(id)) {
                return Err(Error::not_found("There is no such lesson. `readback lessons list` shows them."));
            }
            let count = context.workbench.forget_lessons(ids).await?;
            match context.json {
                true => output::json(&json!({ "forgotten": count })),
                false => out!("Forgot {}.", output::count(count, "lesson")),
            }
        }
    }
    Ok(Exit::Done)
}
