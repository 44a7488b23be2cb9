//! The tree of messages: adding to it, and reading a branch.

use readback_types::{Error, MessageId, Result, SessionId, SourceId, Usage, now_ms};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use super::disk::erase_unused;
use super::search::indexable;
use crate::column::{Columns, storage_error, to_json};
use crate::writer::Batch;
use crate::{Durability, Store};

const WHOLE: &str = "id, session, parent, created_at, usage, body, replay, queued, 0 AS abridged, '[]' AS siblings";

#[derive(Clone, Debug)]
pub struct MessageRow {
    pub id: MessageId,
    pub session: SessionId,
    pub parent: Option<MessageId>,
    pub created_at: i64,
    pub usage: Option<Usage>,
    /// JSON.
    pub body: String,
    /// JSON: a reply as its provider needs it back. Only [`Reach::Context`] reads it.
    pub replay: Option<String>,
    /// It is on no branch yet.
    pub is_held: bool,
    /// `body` is the brief one.
    pub abridged: bool,
    /// Where the tree forks here: this message and its siblings, the oldest first.
    pub alternatives: Vec<MessageId>,
}

pub struct NewMessage {
    pub id: MessageId,
    pub session: SessionId,
    pub parent: Option<MessageId>,
    pub created_at: i64,
    pub usage: Option<Usage>,
    /// Set for a summary, which stands for all before it but this many messages.
    pub keeps: Option<u32>,
    /// The sources that it brings in.
    pub sources: Vec<SourceId>,
    pub search_text: String,
    /// JSON: the body without its heavy parts, where it has any.
    pub brief: Option<String>,
    pub body: String,
    pub replay: Option<String>,
}

/// The last message of a branch.
pub struct Leaf {
    pub id: MessageId,
    /// It is its session's head.
    pub is_current: bool,
}

/// How far back along a branch to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// This many messages, with brief bodies.
    Page(u32),
    /// Back to the newest summary, and the messages that it keeps.
    Context,
    All,
}

fn message(row: SqliteRow) -> sqlx::Result<MessageRow> {
    let siblings: Vec<MessageId> = row.json("siblings")?;
    Ok(MessageRow {
        id: row.named("id")?,
        session: row.named("session")?,
        parent: row.named("parent")?,
        created_at: row.try_get("created_at")?,
        usage: row.json("usage")?,
        body: row.try_get("body")?,
        replay: row.try_get("replay")?,
        is_held: row.try_get("queued")?,
        abridged: row.try_get("abridged")?,
        alternatives: if siblings.len() > 1 { siblings } else { Vec::new() },
    })
}

impl Store {
    /// Adds a message to the next batch. It becomes its session's head.
    pub fn queue_message(&self, message: NewMessage) {
        self.writer.queue(message.body.len(), |batch| batch.messages.push(message));
    }

    /// Saves what a person typed, to wait for [`Store::deliver_held`].
    pub async fn hold_message(&self, message: NewMessage) -> Result<()> {
        let mut transaction = self.begin(Durability::Disk).await?;
        insert(&mut transaction, &message, true).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }

    /// The messages that wait, the oldest first, with brief bodies.
    pub async fn held_messages(&self, session: &SessionId) -> Result<Vec<MessageRow>> {
        let select = "SELECT id, session, parent, created_at, usage, coalesce(brief, body) AS body,
                          brief IS NOT NULL AS abridged, '[]' AS siblings, replay, queued
                      FROM messages WHERE session = ? AND parent IS NULL AND queued ORDER BY number";
        let select = sqlx::query(select).bind(session.as_str()).try_map(message);
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// Removes a message that still waits. False if it has been delivered.
    pub async fn withdraw_held(&self, id: &MessageId) -> Result<bool> {
        let mut transaction = self.begin(Durability::Process).await?;
        let delete = "DELETE FROM message_search WHERE rowid = (SELECT number FROM messages WHERE id = ?1 AND queued);
                      DELETE FROM messages WHERE id = ?1 AND queued RETURNING sources";
        let delete = sqlx::query_scalar(delete).bind(id.as_str());
        let deleted: Vec<String> = delete.fetch_all(&mut *transaction).await.map_err(storage_error)?;
        for sources in deleted.iter().filter(|sources| *sources != "[]") {
            erase_unused(&mut transaction, sources).await.map_err(storage_error)?;
        }
        transaction.commit().await.map_err(storage_error)?;
        Ok(!deleted.is_empty())
    }

    /// Puts the messages that wait, or `only` one, onto the branch that ends at `head`, and returns them whole.
    pub async fn deliver_held(
        &self,
        session: &SessionId,
        head: Option<&MessageId>,
        only: Option<&MessageId>,
    ) -> Result<Vec<MessageRow>> {
        let mut transaction = self.begin(Durability::Process).await?;
        let delivered = deliver(&mut transaction, session, head.cloned(), only).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)?;
        Ok(delivered)
    }

    /// The branch that ends at `head`, the oldest message first.
    pub async fn branch(&self, head: &MessageId, reach: Reach) -> Result<Vec<MessageRow>> {
        let select = "WITH RECURSIVE branch (number, parent, depth, remaining) AS (
                SELECT number, parent, 0, coalesce(?2 - 1, iif(?3, keeps, NULL)) FROM messages WHERE id = ?1
                UNION ALL SELECT messages.number, messages.parent, depth + 1, coalesce(remaining - 1, iif(?3, keeps, NULL))
                FROM branch JOIN messages ON id = branch.parent WHERE remaining IS NULL OR remaining > 0)
            SELECT id, session, m.parent, created_at, usage, iif(?2 AND brief IS NOT NULL, brief, body) AS body,
                ?2 IS NOT NULL AND brief IS NOT NULL AS abridged, iif(?3, replay, NULL) AS replay, queued,
                iif(?3, '[]', (SELECT json_group_array(id ORDER BY number) FROM messages
                    WHERE session = m.session AND parent IS m.parent AND queued = 0)) AS siblings
            FROM branch CROSS JOIN messages AS m USING (number) ORDER BY depth DESC";
        let page = if let Reach::Page(length) = reach { Some(length.max(1)) } else { None };
        let select = sqlx::query(select).bind(head.as_str()).bind(page).bind(reach == Reach::Context);
        select.try_map(message).fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// The messages of all branches, whole, the oldest first.
    pub async fn all_messages(&self, session: &SessionId) -> Result<Vec<MessageRow>> {
        let select =
            format!("SELECT {WHOLE} FROM messages WHERE session = ? AND NOT queued ORDER BY created_at, number");
        let select = sqlx::query(AssertSqlSafe(select)).bind(session.as_str()).try_map(message);
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// One message, whole.
    pub async fn message(&self, id: &MessageId) -> Result<MessageRow> {
        let select = sqlx::query(AssertSqlSafe(format!("SELECT {WHOLE} FROM messages WHERE id = ?")));
        let found = select.bind(id.as_str()).try_map(message).fetch_optional(self.reader().await).await;
        found.map_err(storage_error)?.ok_or_else(|| Error::not_found(format!("There is no message {id}.")))
    }

    /// The head of a branch through the message: the session's own if it is one, else the newest.
    pub async fn head_through(&self, id: &MessageId) -> Result<Option<Leaf>> {
        let select = "WITH RECURSIVE below (id, session, created_at, number) AS (
                SELECT id, session, created_at, number FROM messages WHERE id = ? AND NOT queued
                UNION ALL SELECT m.id, m.session, m.created_at, m.number
                FROM below JOIN messages AS m ON m.session = below.session AND m.parent = below.id)
            SELECT below.id, below.id IS head FROM below JOIN sessions ON sessions.id = session
            WHERE below.id IS head OR NOT EXISTS (SELECT 1 FROM messages WHERE session = below.session AND parent = below.id)
            ORDER BY below.id IS head DESC, below.created_at DESC, number DESC LIMIT 1";
        let head = sqlx::query_as(select).bind(id.as_str()).fetch_optional(self.reader().await).await;
        Ok(head.map_err(storage_error)?.map(|(id, is_current): (String, bool)| Leaf { id: id.into(), is_current }))
    }
}

async fn deliver(
    connection: &mut SqliteConnection,
    session: &SessionId,
    mut head: Option<MessageId>,
    only: Option<&MessageId>,
) -> sqlx::Result<Vec<MessageRow>> {
    let place_oldest = format!(
        "UPDATE messages SET queued = 0, parent = ?2, created_at = ?3
        WHERE number = (SELECT min(number) FROM messages
            WHERE session = ?1 AND parent IS NULL AND queued AND id = coalesce(?4, id))
        RETURNING {WHOLE}"
    );
    let siblings = "SELECT id FROM messages WHERE session = ? AND parent IS ? AND queued = 0 ORDER BY number";
    let mut delivered = Vec::new();
    loop {
        let place = sqlx::query(AssertSqlSafe(place_oldest.clone())).bind(session.as_str());
        let place = place.bind(head.as_ref().map(MessageId::as_str)).bind(now_ms()).bind(only.map(MessageId::as_str));
        let Some(mut row) = place.try_map(message).fetch_all(&mut *connection).await?.pop() else {
            break;
        };
        let siblings = sqlx::query_scalar(siblings).bind(session.as_str()).bind(head.as_ref().map(MessageId::as_str));
        let siblings: Vec<String> = siblings.fetch_all(&mut *connection).await?;
        if siblings.len() > 1 {
            row.alternatives = siblings.into_iter().map(MessageId::from).collect();
        }
        move_head(connection, session, &row.id).await?;
        head = Some(row.id.clone());
        delivered.push(row);
    }
    Ok(delivered)
}

async fn move_head(connection: &mut SqliteConnection, session: &SessionId, head: &MessageId) -> sqlx::Result<()> {
    let update = "UPDATE sessions SET head = ?1, updated_at = ?2 WHERE id = ?3 AND ?1 IN (SELECT id FROM messages)";
    sqlx::query(update).bind(head.as_str()).bind(now_ms()).bind(session.as_str()).execute(connection).await.map(drop)
}

/// Does nothing if another process has deleted the session, or if its parent could not be saved.
async fn insert(connection: &mut SqliteConnection, message: &NewMessage, held: bool) -> sqlx::Result<()> {
    let insert =
        "INSERT INTO messages (id, session, parent, queued, created_at, keeps, usage, sources, brief, body, replay)
                  SELECT ?1, id, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 FROM sessions
                  WHERE id = ?2 AND (?3 IS NULL OR ?3 IN (SELECT id FROM messages));
                  INSERT INTO message_search (rowid, text) SELECT number, ?12 FROM messages WHERE id = ?1";
    sqlx::query(insert)
        .bind(message.id.as_str())
        .bind(message.session.as_str())
        .bind(message.parent.as_ref().map(MessageId::as_str))
        .bind(held)
        .bind(message.created_at)
        .bind(message.keeps)
        .bind(message.usage.as_ref().map(to_json))
        .bind(to_json(&message.sources))
        .bind(&message.brief)
        .bind(&message.body)
        .bind(&message.replay)
        .bind(indexable(&message.search_text))
        .execute(connection)
        .await
        .map(drop)
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    for message in &batch.messages {
        insert(connection, message, false).await?;
        move_head(connection, &message.session, &message.id).await?;
    }
    Ok(())
}
