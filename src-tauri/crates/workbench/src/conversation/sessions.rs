//! Listing, reading, changing and deleting sessions.

use std::path::PathBuf;

use readback_store::conversation::{Reach, SearchHit, SessionChange, SessionDiskUse, SessionSummary, Totals};
use readback_store::{RunSummary, Session};
use readback_types::{Effort, Error, ErrorCode, MessageId, ModelRef, Result, SessionId, ellipsize};
use serde::Serialize;
use ts_rs::TS;

use super::{ChatEvent, EffortChoices, MessageView, TurnState};
use crate::workbench::blocking;
use crate::{Event, Topic, Workbench};

/// The title of a session until its first message gives it one.
pub(super) const UNTITLED: &str = "New chat";
const LONGEST_TITLE: usize = 200;
/// The step by which a page grows to reach a message.
const REACHING_PAGE: u32 = 500;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionListing {
    #[serde(flatten)]
    pub session: SessionSummary,
    /// A turn is going on.
    pub busy: bool,
    /// A question waits for the person.
    pub needs_answer: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionDetail {
    pub session: Session,
    /// Over all of its branches.
    pub totals: Totals,
    /// Typed and saved, and not yet sent. After a stop or a crash they go with the next message or retry.
    pub queued: Vec<MessageView>,
    pub turn: Option<TurnState>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessagePage {
    /// The oldest first. There are earlier ones if the first has a parent.
    pub messages: Vec<MessageView>,
    /// The runs at these messages, with their replays, the oldest first. A model's call has its `toolCall`.
    pub runs: Vec<RunSummary>,
    /// They are not of the session's current branch.
    pub is_other_branch: bool,
}

impl Workbench {
    /// The most recently used first.
    pub async fn sessions(&self) -> Result<Vec<SessionListing>> {
        let (sessions, prompts) = (self.store.sessions().await?, self.open_prompts().await?);
        let listing = |session: SessionSummary| SessionListing {
            busy: self.turns.get(&session.id).is_some(),
            needs_answer: prompts.iter().any(|prompt| prompt.session.as_ref() == Some(&session.id)),
            session,
        };
        Ok(sessions.into_iter().map(listing).collect())
    }

    /// An empty session. A message with no session makes one too.
    pub async fn new_session(&self, workspace: Option<PathBuf>) -> Result<Session> {
        let workspace = workspace.map(|folder| self.workspace_root(&folder)).transpose()?;
        self.session_for(None, UNTITLED, workspace).await
    }

    pub async fn session_detail(&self, session: SessionId) -> Result<SessionDetail> {
        self.recover(&session).await;
        let (record, totals, queued) = tokio::try_join!(
            self.store.session(&session),
            self.store.session_totals(&session),
            self.store.held_messages(&session)
        )?;
        Ok(SessionDetail {
            session: record,
            totals,
            queued: queued.into_iter().map(MessageView::read).collect::<Result<_>>()?,
            turn: self.turns.get(&session).map(|turn| turn.state()),
        })
    }

    /// The last `limit` messages of the current branch, or those just `before` one. The page grows to hold `through`,
    /// and is of another branch if that is where it lies.
    pub async fn messages(
        &self,
        session: SessionId,
        before: Option<MessageId>,
        limit: u32,
        through: Option<MessageId>,
    ) -> Result<MessagePage> {
        self.recover(&session).await;
        let leaf = match &through {
            Some(through) => self.store.head_through(through).await?,
            None => None,
        };
        // A message that still waits is on no branch.
        let through = through.filter(|_| leaf.is_some());
        let is_other_branch = leaf.as_ref().is_some_and(|leaf| !leaf.is_current);
        let mut last = match (before, leaf) {
            (Some(before), _) => self.store.message(&before).await?.parent,
            (None, Some(leaf)) => Some(leaf.id),
            (None, None) => self.store.session(&session).await?.head,
        };
        let (mut pages, mut length) = (Vec::new(), limit);
        while let Some(head) = last {
            let page = self.store.branch(&head, Reach::Page(length)).await?;
            let falls_short = through.as_ref().is_some_and(|wanted| page.iter().all(|row| row.id != *wanted));
            last = page.first().filter(|_| falls_short).and_then(|first| first.parent.clone());
            length = REACHING_PAGE;
            pages.push(page);
        }
        let messages: Vec<_> = pages.into_iter().rev().flatten().map(MessageView::read).collect::<Result<_>>()?;
        let ids: Vec<_> = messages.iter().map(|message| message.id.clone()).collect();
        let from_start = messages.first().is_none_or(|first| first.parent.is_none());
        let runs = self.store.runs_along(&session, &ids, from_start).await?;
        Ok(MessagePage { messages, runs: runs.into_iter().map(|run| self.up_to_date(run)).collect(), is_other_branch })
    }

    /// One message, whole.
    pub async fn message(&self, id: MessageId) -> Result<MessageView> {
        MessageView::read(self.store.message(&id).await?)
    }

    /// Shows a branch that holds the message: the current one if it does, else the newest.
    pub async fn switch_branch(&self, through: MessageId) -> Result<()> {
        let session = self.store.message(&through).await?.session;
        let Some(leaf) = self.store.head_through(&through).await?.filter(|leaf| !leaf.is_current) else {
            return Ok(());
        };
        let _idle = self.lock_session(&session).await?;
        self.move_head(&session, Some(leaf.id)).await
    }

    pub(super) async fn move_head(&self, session: &SessionId, head: Option<MessageId>) -> Result<()> {
        self.store.change_session(session, vec![SessionChange::Head(head)]).await?;
        self.events.emit(Event::Chat(ChatEvent::BranchChanged { session: session.clone() }));
        Ok(())
    }

    pub async fn rename_session(&self, session: SessionId, title: String) -> Result<()> {
        let title = Vec::from_iter(title.split_whitespace()).join(" ");
        if title.is_empty() {
            return Err(Error::invalid("A title cannot be blank."));
        }
        self.change_session(&session, vec![SessionChange::Title(ellipsize(&title, LONGEST_TITLE).into())]).await
    }

    /// A turn that is going on takes this and the other settings up at its next request.
    pub async fn set_session_model(&self, session: SessionId, model: ModelRef) -> Result<()> {
        self.change_session(&session, vec![SessionChange::Model(model)]).await
    }

    pub async fn set_session_effort(&self, session: SessionId, effort: Option<Effort>) -> Result<()> {
        self.change_session(&session, vec![SessionChange::Effort(effort)]).await
    }

    /// It needs neither the model's key nor the network.
    pub async fn effort_choices(&self, model: ModelRef, wanted: Option<Effort>) -> Result<EffortChoices> {
        Ok(readback_chat::effort_choices(&self.settings.chat_model_info(&model)?, wanted))
    }

    pub async fn set_session_instructions(&self, session: SessionId, instructions: Option<String>) -> Result<()> {
        let instructions = instructions.filter(|text| !text.trim().is_empty());
        self.change_session(&session, vec![SessionChange::Instructions(instructions)]).await
    }

    pub async fn set_session_workspace(&self, session: SessionId, workspace: Option<PathBuf>) -> Result<()> {
        let workspace = workspace.map(|folder| self.workspace_root(&folder)).transpose()?;
        self.change_session(&session, vec![SessionChange::Workspace(workspace)]).await
    }

    pub(super) async fn change_session(&self, session: &SessionId, changes: Vec<SessionChange>) -> Result<()> {
        self.store.change_session(session, changes).await?;
        if let Some(turn) = self.turns.get(session) {
            turn.note_new_settings();
        }
        self.events.changed(Topic::Sessions);
        Ok(())
    }

    pub async fn search_sessions(&self, query: String, limit: u32) -> Result<Vec<SearchHit>> {
        self.store.search(&query, limit).await
    }

    /// Stops the session's work, and erases it with all that no other session uses.
    pub async fn delete_session(&self, session: SessionId) -> Result<()> {
        self.store.session(&session).await?;
        if let Some((name, _)) = self.store.collection_of(&session).await? {
            let message = format!("This holds the collection \"{name}\". `readback collection remove` erases it.");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        self.stop_turn(session.clone()).await?;
        let claim = self.lock_session(&session).await?;
        self.stop_runs_of(&session).await;
        let settings = self.settings.clone();
        let opening = blocking(move || settings.lock("record")).await?;
        let is_in_use = self.store.has_live_runs(&session).await?;
        drop(opening);
        if is_in_use {
            let message = "Another Readback process is running something in this session. Stop that first.";
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        self.store.delete_session(&session).await?;
        claim.discard();
        self.session_states.lock().remove(&session);
        self.events.changed(Topic::Sessions);
        self.reviews_changed().await;
        Ok(())
    }

    async fn stop_runs_of(&self, session: &SessionId) {
        let mut events = self.subscribe();
        let stop_each = || {
            let runs = self.live_runs.lock();
            runs.values().filter(|run| run.session.id == *session).map(|run| run.stop.cancel()).count()
        };
        while stop_each() > 0 && events.recv().await.is_some() {}
    }

    /// The largest first.
    pub async fn session_disk_use(&self) -> Result<Vec<SessionDiskUse>> {
        self.store.session_disk_use().await
    }
}
