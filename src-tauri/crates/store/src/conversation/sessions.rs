//! Listing and changing sessions, and what each has used.

use std::path::PathBuf;

use readback_types::{Effort, MessageId, ModelRef, Result, SessionId, Usage};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use ts_rs::TS;

use crate::column::{Columns, storage_error, to_json, to_name};
use crate::sessions::missing_session;
use crate::{Durability, Store};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub id: SessionId,
    pub title: String,
    pub updated_at: i64,
    /// False for one that only holds the runs of scripts or readers.
    pub has_messages: bool,
}

pub enum SessionChange {
    Title(String),
    Model(ModelRef),
    Effort(Option<Effort>),
    Instructions(Option<String>),
    Workspace(Option<PathBuf>),
    Head(Option<MessageId>),
    /// Adds to its totals what no message holds.
    UnansweredUsage(Usage),
}

/// What a turn or a session has used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub chat: Usage,
    /// Extractors and classifiers.
    pub specialists: Usage,
    pub total: Usage,
}

impl Totals {
    pub const NONE: Self = Self { chat: Usage::FREE, specialists: Usage::FREE, total: Usage::FREE };

    pub fn of(chat: Usage, specialists: Usage) -> Self {
        let mut totals = Self::NONE;
        totals.add(chat, specialists);
        totals
    }

    pub fn add(&mut self, chat: Usage, specialists: Usage) {
        self.chat += chat;
        self.specialists += specialists;
        self.total += chat;
        self.total += specialists;
    }
}

impl Store {
    /// The most recently used first, without those of collections.
    pub async fn sessions(&self) -> Result<Vec<SessionSummary>> {
        sqlx::query(
            "SELECT id, title, updated_at, EXISTS (SELECT 1 FROM messages WHERE session = sessions.id) AS has_messages
             FROM sessions WHERE id NOT IN (SELECT id FROM collections) ORDER BY updated_at DESC",
        )
        .try_map(|row: SqliteRow| {
            Ok(SessionSummary {
                id: row.named("id")?,
                title: row.try_get("title")?,
                updated_at: row.try_get("updated_at")?,
                has_messages: row.try_get("has_messages")?,
            })
        })
        .fetch_all(self.reader().await)
        .await
        .map_err(storage_error)
    }

    pub async fn change_session(&self, id: &SessionId, changes: Vec<SessionChange>) -> Result<()> {
        let mut transaction = self.begin(Durability::Process).await?;
        for change in changes {
            let (update, value) = match change {
                SessionChange::Title(title) => ("UPDATE sessions SET title = ? WHERE id = ?", Some(title)),
                SessionChange::Model(model) => ("UPDATE sessions SET model = ? WHERE id = ?", Some(model.to_string())),
                SessionChange::Effort(effort) => {
                    ("UPDATE sessions SET effort = ? WHERE id = ?", effort.as_ref().map(to_name))
                }
                SessionChange::UnansweredUsage(usage) => (
                    "UPDATE sessions SET unanswered_usage = json_insert(unanswered_usage, '$[#]', json(?)) WHERE id = ?",
                    Some(to_json(&usage)),
                ),
                SessionChange::Instructions(text) => ("UPDATE sessions SET instructions = ? WHERE id = ?", text),
                SessionChange::Workspace(folder) => (
                    "UPDATE sessions SET workspace = ? WHERE id = ?",
                    folder.map(|folder| folder.to_string_lossy().into_owned()),
                ),
                SessionChange::Head(head) => {
                    ("UPDATE sessions SET head = ? WHERE id = ?", head.map(|head| head.to_string()))
                }
            };
            let updated = sqlx::query(update).bind(value).bind(id.as_str()).execute(&mut *transaction).await;
            if updated.map_err(storage_error)?.rows_affected() == 0 {
                return Err(missing_session(id));
            }
        }
        transaction.commit().await.map_err(storage_error)
    }

    /// Over all of its branches.
    pub async fn session_totals(&self, id: &SessionId) -> Result<Totals> {
        let select = "SELECT is_chat, json_object('input', sum(usage ->> 'input'), 'output', sum(usage ->> 'output'),
                'cacheRead', sum(usage ->> 'cacheRead'), 'cacheWrite', sum(usage ->> 'cacheWrite'),
                'cost', iif(count(usage ->> 'cost') = count(*), total(usage ->> 'cost'), NULL)) AS usage
            FROM (SELECT usage, 1 AS is_chat FROM messages WHERE session = ?1
                  UNION ALL SELECT value, 1 FROM sessions, json_each(unanswered_usage) WHERE sessions.id = ?1
                  UNION ALL SELECT tally ->> 'usage', 0 FROM runs WHERE session = ?1)
            WHERE usage IS NOT NULL GROUP BY is_chat";
        let select = sqlx::query(select).bind(id.as_str());
        let select = select.try_map(|row: SqliteRow| Ok((row.json::<Usage>("usage")?, row.try_get("is_chat")?)));
        let sums: Vec<(Usage, bool)> = select.fetch_all(self.reader().await).await.map_err(storage_error)?;
        let sum = |of_chat| sums.iter().find(|(_, is_chat)| *is_chat == of_chat).map_or(Usage::FREE, |(sum, _)| *sum);
        Ok(Totals::of(sum(true), sum(false)))
    }

    /// In any process that is still alive. The caller holds the same lock as for [`Store::open`].
    pub async fn has_live_runs(&self, id: &SessionId) -> Result<bool> {
        let live = self.writer.liveness.live_processes()?;
        let select = "SELECT EXISTS (SELECT 1 FROM runs
            WHERE session = ? AND status = 'running' AND process IN (SELECT value FROM json_each(?)))";
        let select = sqlx::query_scalar(select).bind(id.as_str()).bind(live);
        select.fetch_one(self.reader().await).await.map_err(storage_error)
    }
}
