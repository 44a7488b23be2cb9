//! BM25 over the tools' names, descriptions and parameters.

use std::sync::Arc;

use bm25::{Embedder, EmbedderBuilder, Scorer, Tokenizer};
use readback_types::{Exposure, ellipsize};

use crate::names::words;
use crate::{Catalog, Tool};

const DESCRIPTION_CHARS: usize = 600;
const NOTE_CHARS: usize = 80;
const QUERY_CHARS: usize = 1000;
const STOP_WORDS: &[&str] = &["a", "an", "and", "by", "for", "in", "is", "it", "of", "on", "or", "the", "to", "with"];

#[derive(Default)]
struct Words;

impl Tokenizer for Words {
    fn tokenize(&self, text: &str) -> Vec<String> {
        let mut words = words(text);
        words.retain(|word| !STOP_WORDS.contains(&word.as_str()));
        words
    }
}

pub struct Index {
    embedder: Embedder<u32, Words>,
    /// By position in the catalogue.
    scorer: Scorer<usize>,
}

impl Index {
    fn new(tools: &[Arc<Tool>]) -> Self {
        let texts: Vec<_> = tools.iter().map(|tool| searchable_text(tool)).collect();
        let mean_words =
            texts.iter().map(|text| text.split(' ').count()).sum::<usize>() as f32 / texts.len().max(1) as f32;
        let embedder = EmbedderBuilder::<u32, Words>::with_avgdl(mean_words).build();
        let mut scorer = Scorer::new();
        for (at, text) in texts.iter().enumerate() {
            // Each use of a word already carries the weight of them all, so one is enough.
            let mut embedding = embedder.embed(text);
            embedding.sort_unstable_by_key(|word| word.index);
            embedding.dedup_by_key(|word| word.index);
            scorer.upsert(&at, embedding);
        }
        Self { embedder, scorer }
    }
}

/// The name stands three times, since it says the most.
fn searchable_text(tool: &Tool) -> String {
    let definition = &tool.definition;
    let description = ellipsize(&definition.description, DESCRIPTION_CHARS);
    let mut text =
        format!("{0} {0} {0} {1} {description}", definition.name, tool.server.as_deref().unwrap_or_default());
    for (name, property) in definition.input_schema["properties"].as_object().into_iter().flatten() {
        text.extend([" ", name, " ", &ellipsize(property["description"].as_str().unwrap_or_default(), NOTE_CHARS)]);
    }
    text
}

impl Catalog {
    /// The best matches first, among one server's tools if it is named.
    pub fn search(&self, query: &str, server: Option<&str>, limit: usize) -> Vec<&Arc<Tool>> {
        let index = self.index.get_or_init(|| Index::new(&self.tools));
        let mut hits = index.scorer.matches(&index.embedder.embed(&ellipsize(query, QUERY_CHARS)));
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
        let tools = hits.iter().map(|hit| &self.tools[hit.id]).filter(|tool| tool.exposure != Exposure::Hidden);
        tools.filter(|tool| server.is_none() || tool.server.as_deref() == server).take(limit).collect()
    }
}
