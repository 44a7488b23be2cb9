//! What readers said of each source, by a key of theirs. The oldest give way, and all go with their source.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use parking_lot::Mutex;
use readback_types::SourceId;
use sqlx::SqliteConnection;
use tokio::sync::oneshot;

use crate::column::to_json;
use crate::writer::{Batch, insert};
use crate::{Durability, Store};

const MOST_BYTES: i64 = 256 << 20;
/// A row's ids and its index entry.
pub(crate) const ROW_BYTES: usize = 120;
const MOST_FRESH_KEYS: usize = 4096;

/// JSON, by key.
pub type KeptAnswers = HashMap<i64, String>;

struct Lookup {
    source: SourceId,
    keys: Vec<i64>,
    reply: oneshot::Sender<KeptAnswers>,
}

/// A script can make thousands of calls at once, so those that wait together are answered by one query.
#[derive(Default)]
pub(crate) struct Lookups {
    waiting: Mutex<Vec<Lookup>>,
    turn: tokio::sync::Mutex<()>,
    /// The keys whose answers may still be in the writer's queue. No other lookup waits for it.
    fresh: Mutex<HashSet<(SourceId, i64)>>,
}

impl Store {
    /// The source must have been queued first.
    pub fn queue_kept(&self, source: SourceId, answers: KeptAnswers) {
        if answers.is_empty() {
            return;
        }
        let keys = Vec::from_iter(answers.keys().map(|key| (source, *key)));
        self.writer.queue(answers.values().map(String::len).sum(), |batch| {
            batch.kept.extend(answers.into_iter().map(|(key, answer)| (source, key, answer)));
        });
        self.lookups.fresh.lock().extend(keys);
    }

    /// Answers that cannot be read count as not kept.
    pub async fn kept(&self, source: SourceId, keys: Vec<i64>) -> KeptAnswers {
        let (reply, answers) = oneshot::channel();
        {
            let mut waiting = self.lookups.waiting.lock();
            if waiting.is_empty() {
                tokio::spawn(self.clone().answer_lookups());
            }
            waiting.push(Lookup { source, keys, reply });
        }
        answers.await.unwrap_or_default()
    }

    async fn answer_lookups(self) {
        let _turn = self.lookups.turn.lock().await;
        let waiting = take(&mut *self.lookups.waiting.lock());
        let mut asked = Vec::new();
        for (place, Lookup { source, keys, .. }) in waiting.iter().enumerate() {
            asked.extend(keys.iter().map(|key| (place, *source, *key)));
        }
        let must_flush = {
            let mut fresh = self.lookups.fresh.lock();
            let is_due =
                fresh.len() > MOST_FRESH_KEYS || asked.iter().any(|&(_, source, key)| fresh.contains(&(source, key)));
            is_due.then(|| fresh.clear()).is_some()
        };
        if must_flush {
            let _ = self.flush(Durability::Process).await;
        }
        let select = "SELECT asked.value ->> 0, kept_answers.key, answer FROM json_each(?) AS asked
            CROSS JOIN kept_answers ON source = asked.value ->> 1 AND kept_answers.key = asked.value ->> 2";
        let rows = sqlx::query_as::<_, (u32, i64, String)>(select).bind(to_json(&asked)).fetch_all(&self.readers);
        let mut found = vec![KeptAnswers::new(); waiting.len()];
        for (place, key, answer) in rows.await.unwrap_or_default() {
            found[place as usize].insert(key, answer);
        }
        for (lookup, answers) in waiting.into_iter().zip(found) {
            let _ = lookup.reply.send(answers);
        }
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    write_within(connection, &batch.kept, MOST_BYTES).await
}

async fn write_within(
    connection: &mut SqliteConnection,
    answers: &[(SourceId, i64, String)],
    most_bytes: i64,
) -> sqlx::Result<()> {
    if answers.is_empty() {
        return Ok(());
    }
    let last = sqlx::query_scalar("SELECT ifnull(max(id), 0) FROM kept_answers");
    let mut end: i64 = last.fetch_one(&mut *connection).await?;
    let rows = Vec::from_iter(answers.iter().map(|(source, key, answer)| {
        end += (ROW_BYTES + answer.len()) as i64;
        (end, source, key, answer)
    }));
    let head = "REPLACE INTO kept_answers (id, source, key, answer) ";
    insert(connection, (head, ""), rows.into_iter(), |mut row, (id, source, key, answer)| {
        row.push_bind(id).push_bind(source.to_string()).push_bind(key).push_bind(answer);
    })
    .await?;
    if end > most_bytes {
        sqlx::query("DELETE FROM kept_answers WHERE id <= ?").bind(end - most_bytes).execute(connection).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use readback_types::Source;

    use super::*;
    use crate::Origins;

    #[tokio::test]
    async fn the_oldest_answers_give_way_and_none_is_kept_without_its_source() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).await.unwrap();
        let (source, gone) = (Source::new("Total 5".into()), SourceId::of("gone"));
        store.queue_source(&source, &Origins::new([]));
        let answer = "1".repeat(1000 - ROW_BYTES);
        for key in 0..5 {
            let mut transaction = store.begin(Durability::Process).await.unwrap();
            write_within(&mut transaction, &[(source.id, key, answer.clone())], 3000).await.unwrap();
            transaction.commit().await.unwrap();
        }
        store.queue_kept(gone, [(0, answer)].into());
        let (kept, of_gone) = tokio::join!(store.kept(source.id, Vec::from_iter(0..5)), store.kept(gone, vec![0]));
        assert_eq!(HashSet::from_iter(kept.into_keys()), HashSet::<i64>::from([2, 3, 4]));
        assert!(of_gone.is_empty());
    }
}
