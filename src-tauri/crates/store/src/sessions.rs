//! Sessions, and the origins that have entered each.

use std::path::PathBuf;

use readback_types::{Effort, Error, MessageId, ModelRef, Origin, Result, SessionId, now_ms};
use serde::Serialize;
use sqlx::{Row, SqliteConnection};
use ts_rs::TS;

use crate::column::{Columns, storage_error, to_json};
use crate::writer::{Batch, insert};
use crate::{Durability, Store};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub id: SessionId,
    pub title: String,
    pub workspace: Option<PathBuf>,
    pub model: Option<ModelRef>,
    pub effort: Option<Effort>,
    pub instructions: Option<String>,
    /// The last message of the current branch.
    pub head: Option<MessageId>,
    pub origins: Vec<Origin>,
}

pub(crate) fn missing_session(id: &SessionId) -> Error {
    Error::not_found(format!("There is no session {id}. `readback session list` shows them."))
}

impl Store {
    pub async fn create_session(&self, title: &str, workspace: Option<PathBuf>) -> Result<Session> {
        let id = SessionId::generate();
        let mut transaction = self.begin(Durability::Process).await?;
        sqlx::query("INSERT INTO sessions (id, title, workspace, created_at, updated_at) VALUES (?1, ?2, ?3, ?4, ?4)")
            .bind(id.as_str())
            .bind(title)
            .bind(workspace.as_ref().map(|folder| folder.to_string_lossy().into_owned()))
            .bind(now_ms())
            .execute(&mut *transaction)
            .await
            .map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)?;
        Ok(Session {
            id,
            title: title.into(),
            workspace,
            model: None,
            effort: None,
            instructions: None,
            head: None,
            origins: Vec::new(),
        })
    }

    pub async fn session(&self, id: &SessionId) -> Result<Session> {
        let select = "SELECT id, title, workspace, model, effort, instructions, head,
                (SELECT json_group_array(json(origin)) FROM session_origins WHERE session = id) AS origins
            FROM sessions WHERE id = ?";
        sqlx::query(select)
            .bind(id.as_str())
            .try_map(|row: sqlx::sqlite::SqliteRow| {
                Ok(Session {
                    id: row.named("id")?,
                    title: row.try_get("title")?,
                    workspace: row.named("workspace")?,
                    model: row.named("model")?,
                    effort: row.named("effort")?,
                    instructions: row.try_get("instructions")?,
                    head: row.named("head")?,
                    origins: row.json("origins")?,
                })
            })
            .fetch_optional(self.reader().await)
            .await
            .map_err(storage_error)?
            .ok_or_else(|| missing_session(id))
    }

    pub fn queue_session_origin(&self, session: &SessionId, origin: &Origin) {
        self.writer.queue(0, |batch| batch.session_origins.push((session.clone(), origin.clone())));
    }
}

pub(crate) async fn write_origins(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let statement = ("INSERT OR IGNORE INTO session_origins (session, origin) ", "");
    insert(connection, statement, batch.session_origins.iter(), |mut row, (session, origin)| {
        row.push_bind(session.as_str()).push_bind(to_json(origin));
    })
    .await
}
