//! Runs the bare models, for the benchmark and for comparing them with another runtime.
//!
//! Each line in is `{"job": "answer" | "entail", "queries": [[prompt, text], ...]}`. Each line out is `{ms, scores}`.
//! An argument names a model folder to use in place of the standard models.

use std::path::PathBuf;
use std::time::Instant;

use readback_encoder::{Models, Query, TokenScore};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(tag = "job", content = "queries", rename_all = "lowercase")]
enum Request {
    Answer(Vec<(String, String)>),
    Entail(Vec<(String, String)>),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).map(PathBuf::from);
    let models = Models::new(std::env::temp_dir(), Box::new(|_, _| {}));
    let queries = |pairs: Vec<_>| pairs.into_iter().map(|(prompt, text)| Query { prompt, text }).collect();
    let row = |token: &TokenScore| (token.range.start, token.range.end, token.start, token.end);
    for line in std::io::stdin().lines() {
        let request = serde_json::from_str(&line?)?;
        let start = Instant::now();
        let (elapsed, scores) = match request {
            Request::Answer(pairs) => {
                let texts = models.answer(folder.as_deref(), queries(pairs)).await?;
                (start.elapsed(), texts.iter().map(|text| json!(Vec::from_iter(text.iter().map(row)))).collect())
            }
            Request::Entail(pairs) => {
                let claims = pairs.into_iter().map(|(prompt, text)| Query { prompt, text }.into());
                let odds = models.entail(folder.as_deref(), claims.collect()).await?;
                (start.elapsed(), json!(odds.concat()))
            }
        };
        println!("{}", json!({ "ms": elapsed.as_secs_f64() * 1e3, "scores": scores }));
    }
    Ok(())
}
