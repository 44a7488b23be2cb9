//! What a person does to a conversation: send, edit and resend, try again, stop.

use std::path::PathBuf;

use readback_store::conversation::SessionChange;
use readback_store::{Origins, Session};
use readback_types::{Effort, Endpoint, Error, ErrorCode, MessageId, ModelKind, ModelRef, Origin, Result, SessionId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::live::Opening;
use super::sessions::UNTITLED;
use super::turn::Goal;
use super::{AttachmentInput, ChatEvent, MessageBody, MessageView};
use crate::workbench::blocking;
use crate::{Event, Workbench};

const TEXT_LIMIT_MIB: usize = 4;
const TITLE_CHARACTERS: usize = 60;

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SendRequest {
    /// Without it, the message starts a session.
    pub session: Option<SessionId>,
    pub text: String,
    pub attachments: Option<Vec<AttachmentInput>>,
    /// This and the next three become the session's own.
    pub model: Option<ModelRef>,
    /// `Some(None)` leaves it to the provider again.
    #[ts(as = "Option<Effort>")]
    pub effort: Option<Option<Effort>>,
    pub workspace: Option<PathBuf>,
    pub instructions: Option<String>,
    /// The person's earlier message that this one edits. It starts a branch there, with that message's attachments.
    pub replaces: Option<MessageId>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Sent {
    pub session: SessionId,
    pub message: MessageId,
    /// It waits for the next request of the turn that is going on.
    pub queued: bool,
}

/// The first words of a message.
fn title(body: &MessageBody) -> String {
    let typed = if let MessageBody::User { text, .. } = body { text.trim() } else { "" };
    let line = typed.lines().next().or(body.attachments().first().map(|file| file.name())).unwrap_or(UNTITLED);
    let line = Vec::from_iter(line.split_whitespace().take(TITLE_CHARACTERS)).join(" ");
    let Some((cut, _)) = line.char_indices().nth(TITLE_CHARACTERS) else { return line };
    let between_words = line[..cut].rfind(' ').filter(|space| *space > cut / 2);
    format!("{}…", &line[..between_words.unwrap_or(cut)])
}

impl Workbench {
    /// Returns once the message is on disk. After an error nothing was sent.
    pub async fn send_message(&self, request: SendRequest) -> Result<Sent> {
        self.prepare_for_turn();
        if request.text.len() > TEXT_LIMIT_MIB << 20 {
            let message = format!("A message takes up to {TEXT_LIMIT_MIB} MiB of text. Attach it as a file.");
            return Err(Error::new(ErrorCode::Limit, message));
        }
        let edited = match &request.replaces {
            Some(id) => Some(self.message_to_edit(id, request.session.as_ref()).await?),
            None => None,
        };
        let known = match edited.as_ref().map(|(session, _)| session).or(request.session.as_ref()) {
            Some(id) => Some(self.store.session(id).await?),
            None => None,
        };
        let model = self.chat_model(request.model.or_else(|| known.as_ref()?.model.clone()))?;
        self.chat_endpoint(model.clone()).await?;
        let workspace = request.workspace.map(|folder| self.workspace_root(&folder)).transpose()?;
        let added = self.read_attachments(request.attachments.unwrap_or_default()).await?;
        let kept = edited.iter().flat_map(|(_, message)| message.body.attachments());
        let attachments: Vec<_> = kept.chain(added.iter().map(|(attachment, _)| attachment)).cloned().collect();
        if request.text.trim().is_empty() && attachments.is_empty() {
            return Err(Error::invalid("The message is empty. Type something, or attach a file."));
        }
        let message = MessageView::new(None, MessageBody::User { text: request.text, attachments }, None);

        let session = match known {
            Some(session) => session,
            None => self.session_for(None, &title(&message.body), None).await?,
        };
        let opening = if edited.is_some() {
            self.stop_turn(session.id.clone()).await?;
            Opening::Idle(self.open_turn(&session.id).await?.idle()?)
        } else {
            self.open_turn(&session.id).await?
        };
        let mut changes = vec![SessionChange::Model(model)];
        changes.extend((session.title == UNTITLED).then(|| SessionChange::Title(title(&message.body))));
        changes.extend(request.effort.map(SessionChange::Effort));
        changes.extend(workspace.map(|folder| SessionChange::Workspace(Some(folder))));
        changes.extend(request.instructions.map(|text| SessionChange::Instructions(Some(text))));
        self.change_session(&session.id, changes).await?;
        for (attachment, source) in &added {
            let origin = Origin::Attachment(attachment.name().into());
            self.session_state(&session).admit(&origin);
            self.store.queue_source(source, &Origins::new([&origin]));
        }
        self.store.hold_message(message.to_save(&session.id, None)).await?;
        let queued = match edited {
            Some((_, edited)) => {
                self.move_head(&session.id, edited.parent).await?;
                self.spawn_turn(opening.idle()?, Goal::Branch(Some(message.id.clone())));
                false
            }
            None => self.have_held_answered(&session.id, opening).await?,
        };
        Ok(Sent { session: session.id, message: message.id, queued })
    }

    async fn message_to_edit(&self, id: &MessageId, session: Option<&SessionId>) -> Result<(SessionId, MessageView)> {
        let row = self.store.message(id).await?;
        let (owner, is_held, message) = (row.session.clone(), row.is_held, MessageView::read(row)?);
        let was_sent = !is_held && matches!(message.body, MessageBody::User { .. });
        if !was_sent || session.is_some_and(|session| *session != owner) {
            return Err(Error::invalid(format!("Message {id} is not one that you sent in this session.")));
        }
        Ok((owner, message))
    }

    /// Starts a turn, or tells the one that is going on. True for the latter.
    async fn have_held_answered(&self, session: &SessionId, mut opening: Opening) -> Result<bool> {
        loop {
            match opening {
                Opening::Idle(claim) => {
                    self.spawn_turn(claim, Goal::Answer);
                    return Ok(false);
                }
                Opening::Busy(turn) if turn.note_held_message() => {
                    self.events.emit(Event::Chat(ChatEvent::QueueChanged { session: session.clone() }));
                    return Ok(true);
                }
                Opening::Busy(_) => opening = self.open_turn(session).await?,
            }
        }
    }

    /// Goes on after a stop or a failure. With `replaces`, asks for that reply again, as a branch.
    pub async fn retry_turn(&self, session: SessionId, replaces: Option<MessageId>) -> Result<()> {
        self.prepare_for_turn();
        let Session { model, .. } = self.store.session(&session).await?;
        self.chat_endpoint(self.chat_model(model)?).await?;
        let claim = self.open_turn(&session).await?.idle()?;
        let goal = if replaces.is_some() { Goal::Branch(None) } else { Goal::Answer };
        if let Some(id) = replaces {
            let row = self.store.message(&id).await?;
            let (owner, reply) = (row.session.clone(), MessageView::read(row)?);
            if owner != session
                || !matches!(reply.body, MessageBody::Assistant { .. } | MessageBody::Interrupted { .. })
            {
                return Err(Error::invalid(format!("Message {id} is not a reply in this session.")));
            }
            self.move_head(&session, reply.parent).await?;
        }
        self.spawn_turn(claim, goal);
        Ok(())
    }

    /// Starts a turn that only summarises, as one does by itself when the context fills.
    pub async fn summarise_session(&self, session: SessionId) -> Result<()> {
        self.store.session(&session).await?;
        self.spawn_turn(self.open_turn(&session).await?.idle()?, Goal::Summarise);
        Ok(())
    }

    /// Returns once the session is idle.
    pub async fn stop_turn(&self, session: SessionId) -> Result<()> {
        if let Some(turn) = self.turns.get(&session) {
            turn.stop.cancel();
            turn.ended().await;
        }
        Ok(())
    }

    /// Takes back a queued message, with the sources that only it uses.
    pub async fn withdraw_message(&self, id: MessageId) -> Result<()> {
        let session = self.store.message(&id).await?.session;
        if !self.store.withdraw_held(&id).await? {
            return Err(Error::new(ErrorCode::Conflict, "That message has already been sent."));
        }
        self.events.emit(Event::Chat(ChatEvent::QueueChanged { session }));
        Ok(())
    }

    /// What has been typed and not sent, by session. `new` stands for a session that has yet to start.
    pub async fn drafts(&self) -> Result<Vec<(String, String)>> {
        self.store.drafts().await
    }

    pub async fn save_draft(&self, session: String, draft: Option<String>) -> Result<()> {
        self.store.save_draft(&session, draft.as_deref()).await
    }

    /// The model chosen, else the default.
    pub(super) fn chat_model(&self, chosen: Option<ModelRef>) -> Result<ModelRef> {
        let unchosen = "No chat model is chosen. Pick one in Settings, pass --model PROVIDER/ID, \
            or set defaultModel in settings.json.";
        match chosen {
            Some(model) => Ok(model),
            None => self.settings.preferences()?.default_model.ok_or_else(|| Error::new(ErrorCode::Settings, unchosen)),
        }
    }

    pub(super) async fn chat_endpoint(&self, model: ModelRef) -> Result<Endpoint> {
        let settings = self.settings.clone();
        blocking(move || {
            let endpoint = settings.endpoint(&model, ModelKind::Chat)?;
            Ok(Endpoint { model: readback_chat::with_known_facts(endpoint.model), ..endpoint })
        })
        .await
    }
}
