//! Results as the model reads them. A long one keeps its start and end, and points to the whole.

use std::time::Instant;

use readback_store::Session;
use readback_types::{OutputItem, Result, RunId, RunStatus, Source, SourceId};
use serde_json::json;

use super::ModelResult;
use crate::Workbench;
use crate::run::{Effects, Ending, Run};

pub(super) const RESULT_BYTES: usize = 20_000;
const BYTES_PER_TOKEN: usize = 4;
/// Room for the lines that we put around a result.
const FRAME_BYTES: usize = 300;

/// `text` within `limit` bytes. `whole` is asked for the saved text's reference only when there is a cut.
pub(super) fn fit(text: &str, limit: usize, whole: impl FnOnce() -> SourceId) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let half = limit.min(RESULT_BYTES - FRAME_BYTES) / 2;
    let (head, tail) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    let left_out = text[head..tail].chars().count();
    let note = format!(
        "[… {left_out} characters left out. The whole text is {}: use read_source, extract or a script. …]",
        whole()
    );
    format!("{}\n{note}\n{}", &text[..head], &text[tail..])
}

/// Also gives the source that holds the whole, if the model gets only a part.
pub(super) fn script(run: &Run, ending: &Ending, max_output_tokens: usize) -> (ModelResult, Option<SourceId>) {
    let (mut texts, mut console, mut images) = (Vec::new(), Vec::new(), Vec::new());
    for item in &ending.output {
        match item {
            OutputItem::Text { text } => texts.push(text.clone()),
            OutputItem::Console { text } => console.push(text.as_str()),
            OutputItem::Image(image) => images.push(image.clone()),
        }
    }
    texts.extend(ending.value.as_ref().map(|json| serde_json::from_str(json).unwrap_or_else(|_| json.clone())));
    let count = texts.len();
    if count > 1 {
        for (index, text) in texts.iter_mut().enumerate() {
            text.insert_str(0, &format!("==> text {}/{count} <==\n", index + 1));
        }
    }
    if !console.is_empty() {
        texts.push(format!("<console_output>\n{}\n</console_output>", console.join("\n")));
    }
    if texts.is_empty() && images.is_empty() && ending.error.is_none() {
        texts.push("(None. Only what a script returns or passes to text() comes back.)".into());
    }
    let mut limit = max_output_tokens.saturating_mul(BYTES_PER_TOKEN);
    if let Some(error) = &ending.error {
        let mut text = format!("Script error:\n{error}");
        text.extend(run.effects.lock().in_full().map(|effects| format!("\n\n{effects}")));
        // However little output was asked for, the error is shown.
        limit = limit.saturating_add(2 * text.len());
        texts.push(text);
    } else if let Some(unawaited) = run.describe_unawaited() {
        texts.push(unawaited);
        texts.extend(run.effects.lock().in_full());
    }

    let (body, mut whole) = (texts.join("\n"), None);
    let notes = notes_on(run, ending);
    let shown = fit(&body, limit.min(RESULT_BYTES - notes.len()), || {
        let source = Source::new(body.clone());
        run.workbench.store.queue_source(&source, &run.session.mixed_origins());
        *whole.insert(source.id)
    });
    let is_error = ending.error.is_some();
    let (verdict, seconds) = (if is_error { "failed" } else { "completed" }, run.ms_at(Instant::now()) / 1e3);
    let text = format!("Script {verdict}\nWall time {seconds:.1} seconds\n{notes}Output:\n{shown}");
    (ModelResult { text, images, is_error, run: Some(run.id.clone()) }, whole)
}

/// What the model must know beside the output, whatever the script made of it. Each note ends its line.
fn notes_on(run: &Run, ending: &Ending) -> String {
    let (replay, mut notes) = (json!({ "replay": run.id }), String::new());
    if let Some(withheld) = run.withheld.lock().describe() {
        let advice = "A sum or count over them is partial, so say so. openFields() lists them.";
        notes += &format!("{withheld} {advice} Once the user has reviewed them, call codemode with {replay}.\n");
    }
    if ending.error.is_some() && run.effects.lock().any_sent() {
        notes += &format!(
            "To go on without repeating a call that succeeded, call codemode with {replay} and mended code.\n"
        );
    }
    notes
}

impl Workbench {
    /// What the record knows of a run whose end the model did not see, after `lead`.
    pub(crate) async fn account_of(&self, session: &Session, run: &RunId, lead: &str) -> Result<String> {
        let (row, mut effects) = (self.store.run(run).await?, Effects::default());
        self.store.calls(run).await?.iter().for_each(|(call, _)| effects.add(call));
        let mut parts = vec![lead.to_owned()];
        parts.push(match (row.summary.status, &row.summary.error) {
            (RunStatus::Ok, _) => "It ran to its end.".into(),
            (RunStatus::Failed, Some(error)) => {
                format!("It failed: {}", error.to_string().lines().next().unwrap_or_default())
            }
            _ => "It did not reach its end.".into(),
        });
        parts.push(effects.in_full().unwrap_or_else(|| "It sent no call that could change anything.".into()));
        parts.extend(row.output.into_iter().filter_map(|item| match item {
            OutputItem::Text { text } | OutputItem::Console { text } => Some(format!("It printed: {text}")),
            OutputItem::Image(_) => None,
        }));
        let open = row.summary.tally.doubtful;
        parts.extend((open > 0).then(|| format!("Values that were still withheld for review, and so null: {open}.")));
        parts.extend(row.value.map(|value| format!("It returned: {value}")));
        let whole = parts.join("\n");
        Ok(fit(&whole, RESULT_BYTES, || {
            let source = Source::new(whole.clone());
            self.store.queue_source(&source, &self.session_state(session).mixed_origins());
            source.id
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_falls_between_characters_and_is_marked() {
        let text = "한🧾".repeat(9000);
        for limit in [0, 1, 9, 10, 11, RESULT_BYTES] {
            let shown = fit(&text, limit, || SourceId::of(&text));
            assert!(shown.len() <= RESULT_BYTES && shown.contains(&SourceId::of(&text).to_string()));
        }
    }
}
