//! Full-text search over titles and messages.

use readback_types::{Error, MessageId, Result, SessionId};
use serde::Serialize;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use ts_rs::TS;
use unicode_normalization::UnicodeNormalization;

use crate::Store;
use crate::column::{Columns, storage_error};

/// The tokenizer splits at this, and snippets drop it.
const WORD_BREAK: char = '\u{200b}';
/// Put around each match by `snippet`.
const MATCH_EDGE: char = '\u{1}';
/// A shorter prefix matches so many words that the search is slow and the result useless.
const SHORTEST_PREFIX: usize = 3;
const LONGEST_QUERY: usize = 1000;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    pub session: SessionId,
    pub title: String,
    /// `None` when the title is what matched.
    pub message: Option<MessageId>,
    pub snippet: Vec<SnippetPart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct SnippetPart {
    pub text: String,
    pub matched: bool,
}

impl SearchHit {
    fn repeats(&self, title: &Self) -> bool {
        self.session == title.session && String::from_iter(self.snippet.iter().map(|part| &*part.text)) == title.title
    }
}

/// Thai, Lao, kana, ideographs and Hangul, whose words no space sets apart from their neighbours or endings.
fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}

/// Makes each character of a script without spaces a word of its own, so that any run of them can be found.
pub(super) fn indexable(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for character in text.chars().filter(|character| !matches!(*character, MATCH_EDGE | '\0')) {
        match is_unspaced(character) {
            true => spaced.extend([WORD_BREAK, character, WORD_BREAK]),
            false => spaced.push(character),
        }
    }
    spaced
}

/// Every word must occur, and the last may be a word's start. None of the text is read as FTS5's syntax.
fn match_expression(query: &str) -> String {
    let words = query.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    let terms = Vec::from_iter(words.map(|word| format!("\"{}\"", indexable(word).replace('"', "\"\""))));
    let last = query.trim_end().rsplit(|c: char| !c.is_alphanumeric() || is_unspaced(c)).next().unwrap_or_default();
    terms.join(" ") + if last.chars().count() >= SHORTEST_PREFIX { "*" } else { "" }
}

/// Without case and accents, as the index has the messages.
fn folded(text: &str) -> String {
    text.to_lowercase().nfd().filter(|character| !('\u{300}'..='\u{36f}').contains(character)).nfc().collect()
}

fn hit(row: SqliteRow) -> sqlx::Result<SearchHit> {
    let snippet = row.try_get::<&str, _>("snippet")?.replace(WORD_BREAK, "");
    let parts = snippet.split(MATCH_EDGE).enumerate().filter(|(_, text)| !text.is_empty());
    Ok(SearchHit {
        session: row.named("session")?,
        title: row.try_get("title")?,
        message: row.named("message")?,
        snippet: parts.map(|(index, text)| SnippetPart { text: text.into(), matched: index % 2 == 1 }).collect(),
    })
}

impl Store {
    /// Matching titles, then matching messages, each the newest first.
    pub async fn search(&self, query: &str, limit: u32) -> Result<Vec<SearchHit>> {
        if query.chars().count() > LONGEST_QUERY {
            return Err(Error::invalid(format!("A search takes up to {LONGEST_QUERY} characters. Use a few words.")));
        }
        let expression = match_expression(query);
        if expression.is_empty() {
            return Ok(Vec::new());
        }
        let words: Vec<_> = query.split_whitespace().map(folded).collect();
        let titled = self.sessions().await?.into_iter().filter(|session| {
            let title = folded(&session.title);
            words.iter().all(|word| title.contains(word))
        });
        let titled = titled.map(|it| SearchHit { session: it.id, title: it.title, message: None, snippet: Vec::new() });
        let select = "SELECT session, title, messages.id AS message, snippet FROM (
                SELECT rowid AS number, snippet(message_search, 0, char(1), char(1), '…', 16) AS snippet
                FROM message_search WHERE message_search MATCH ? ORDER BY rowid DESC LIMIT ?)
            JOIN messages USING (number) JOIN sessions ON sessions.id = session ORDER BY number DESC";
        let select = sqlx::query(select).bind(expression).bind(limit).try_map(hit);
        let messages = select.fetch_all(self.reader().await).await.map_err(storage_error)?;
        // A session is often named after its first message.
        let titled = Vec::from_iter(titled.filter(|title| !messages.iter().any(|message| message.repeats(title))));
        let limit = limit as usize;
        let room_for_titles = limit.div_ceil(2).max(limit - messages.len());
        Ok(titled.into_iter().take(room_for_titles).chain(messages).take(limit).collect())
    }
}
