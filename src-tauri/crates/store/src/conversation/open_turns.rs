//! The turns that have not ended, each with its reply so far, for the day that a crash cuts one short.

use readback_types::{Result, SessionId};
use sqlx::SqliteConnection;

use crate::Store;
use crate::column::storage_error;
use crate::writer::Batch;

/// What has happened to a session's turn since the last batch.
#[derive(Default)]
pub(crate) struct TurnNews {
    voids_earlier_words: bool,
    /// `None` once the turn has ended.
    words: Option<String>,
}

impl TurnNews {
    pub fn append(&mut self, later: Self) {
        match later.voids_earlier_words {
            true => *self = later,
            false => self.words.get_or_insert_default().extend(later.words),
        }
    }
}

impl Store {
    /// The turn goes on, and has no reply under way.
    pub fn queue_turn_open(&self, session: &SessionId) {
        self.queue_turn_news(session, TurnNews { voids_earlier_words: true, words: Some(String::new()) });
    }

    pub fn queue_turn_words(&self, session: &SessionId, words: &str) {
        self.queue_turn_news(session, TurnNews { voids_earlier_words: false, words: Some(words.into()) });
    }

    pub fn queue_turn_end(&self, session: &SessionId) {
        self.queue_turn_news(session, TurnNews { voids_earlier_words: true, words: None });
    }

    fn queue_turn_news(&self, session: &SessionId, news: TurnNews) {
        self.writer.queue(0, |batch| batch.turns.entry(session.clone()).or_default().append(news));
    }

    /// The words of its reply so far, if the session has a turn that has not ended.
    pub async fn open_turn_words(&self, session: &SessionId) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT words FROM open_turns WHERE session = ? ORDER BY rowid");
        let pieces: Vec<String> =
            select.bind(session.as_str()).fetch_all(self.reader().await).await.map_err(storage_error)?;
        Ok((!pieces.is_empty()).then(|| pieces.concat()))
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let update = "DELETE FROM open_turns WHERE session = ?1 AND ?2;
                  INSERT INTO open_turns (session, words) SELECT id, ?3 FROM sessions WHERE id = ?1 AND ?3 IS NOT NULL";
    for (session, news) in &batch.turns {
        let update = sqlx::query(update).bind(session.as_str()).bind(news.voids_earlier_words);
        update.bind(news.words.as_deref()).execute(&mut *connection).await?;
    }
    Ok(())
}
