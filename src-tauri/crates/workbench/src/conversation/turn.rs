//! The agent loop: ask the model, run its calls, and ask again until it answers.

use std::sync::Arc;
use std::time::Instant;

use readback_chat::{Block, Replay, Reply, Request, Tab};
use readback_store::conversation::{NewMessage, SessionChange, Totals};
use readback_store::{Durability, Session};
use readback_types::{Endpoint, Error, ErrorCode, MessageId, Result, Usage};

use super::history::History;
use super::live::{Claim, LiveTurn};
use super::summary::{self, Keep};
use super::{ChatEvent, MessageBody, MessageView, PromptPart, TurnActivity};
use crate::model_tools::ModelSetup;
use crate::prompts::{Ask, Decision};
use crate::{Topic, Workbench};

/// How many replies may follow one message before the person is asked whether to go on.
const RUNAWAY_REPLIES: u32 = 200;

#[derive(PartialEq)]
pub(super) enum Goal {
    /// The branch, with all the messages that wait.
    Answer,
    /// A new branch, with the edited message that starts it, if any. What waits was meant for the old one.
    Branch(Option<MessageId>),
    Summarise,
}

pub(super) struct Turn {
    pub workbench: Workbench,
    pub live: Arc<LiveTurn>,
    pub session: Session,
    pub history: History,
    /// Since the person last wrote or agreed to go on.
    replies: u32,
    /// The usage that no message's totals hold yet: the chat model's, and that of the runs at these replies.
    unsettled: (Usage, Vec<MessageId>),
    /// The usage of requests that have left no message.
    tab: Tab,
    totals: Totals,
}

/// The model with its prompt. They stay the same until the person writes or changes a setting, so that they cache.
struct Model {
    endpoint: Endpoint,
    setup: ModelSetup,
}

impl Workbench {
    pub(super) fn spawn_turn(&self, mut claim: Claim, goal: Goal) {
        let (workbench, live) = (self.clone(), claim.turn.clone());
        let ended =
            |live: &LiveTurn, error, totals| ChatEvent::TurnEnded { session: live.session.clone(), error, totals };
        let panicked = Error::internal("the turn ended unexpectedly");
        claim.last_event = Some(ended(&live, Some(panicked), Totals::NONE).into());
        live.emit(ChatEvent::TurnStarted { session: live.session.clone() });
        self.events.changed(Topic::Sessions);
        self.tasks.spawn(async move {
            let (error, totals) = match Turn::load(workbench, live.clone()).await {
                Ok(mut turn) => (turn.run(goal).await.err(), turn.totals),
                Err(error) => (Some(error), Totals::NONE),
            };
            claim.last_event = Some(ended(&live, error, totals).into());
            drop(claim);
        });
    }
}

impl Turn {
    async fn load(workbench: Workbench, live: Arc<LiveTurn>) -> Result<Self> {
        live.take_new_settings();
        let session = workbench.store.session(&live.session).await?;
        let history = History::load(&workbench.store, session.head.as_ref()).await?;
        let unsettled = (Usage::FREE, Vec::new());
        Ok(Self { workbench, live, session, history, replies: 0, unsettled, tab: Tab::default(), totals: Totals::NONE })
    }

    async fn run(&mut self, goal: Goal) -> Result<()> {
        let began = Instant::now();
        self.live.clear_progress();
        let outcome = self.pursue(goal).await;
        self.live.close();
        let totals = self.settle().await;
        if let Err(error) = &outcome {
            let text = self.live.state().text();
            self.append(MessageBody::Interrupted { error: error.clone(), text, totals }, None, None);
        }
        self.workbench.store.queue_turn_end(&self.session.id);
        let saved = self.workbench.store.flush_since(began, Durability::Process).await;
        outcome.and(saved)
    }

    async fn pursue(&mut self, goal: Goal) -> Result<()> {
        let live = self.live.clone();
        self.close_open_calls().await?;
        if goal == Goal::Summarise {
            let model = live.until_stopped(self.choose_model()).await?;
            live.until_stopped(self.summarise(&model, Keep::Latest)).await?;
            if live.close_unless_held() {
                return Ok(());
            }
        }
        match &goal {
            Goal::Branch(Some(edit)) => _ = self.deliver(Some(edit)).await?,
            Goal::Branch(None) => {}
            Goal::Answer | Goal::Summarise => _ = live.note_held_message(),
        }
        let mut chosen = None;
        loop {
            if live.take_held_message() && self.deliver(None).await? {
                (chosen, self.replies) = (None, 0);
            }
            if !self.history.awaits_reply() {
                match live.close_unless_held() {
                    true => return Ok(()),
                    false => continue,
                }
            }
            if self.replies == RUNAWAY_REPLIES {
                live.until_stopped(self.ask_to_go_on()).await?;
                continue;
            }
            if self.replies == 0 {
                self.tell_news().await?;
            }
            if live.take_new_settings() {
                (self.session, chosen) = (self.workbench.store.session(&live.session).await?, None);
            }
            let model = match chosen.take() {
                Some(model) => model,
                None => live.until_stopped(self.choose_model()).await?,
            };
            let reply = live.until_stopped(self.ask(&model)).await?;
            self.take_up(&model, reply).await?;
            chosen = Some(model);
        }
    }

    /// Puts the messages that wait, or `only` one, onto the branch. False if none waits.
    async fn deliver(&mut self, only: Option<&MessageId>) -> Result<bool> {
        let delivered = self.workbench.store.deliver_held(&self.session.id, self.history.head(), only).await?;
        if delivered.is_empty() {
            return Ok(false);
        }
        for row in delivered {
            let message = Box::new(self.history.push_row(row)?.abridge());
            self.live.emit(ChatEvent::MessageAdded { session: self.session.id.clone(), message });
        }
        self.live.emit(ChatEvent::QueueChanged { session: self.session.id.clone() });
        Ok(true)
    }

    async fn ask_to_go_on(&mut self) -> Result<()> {
        let count = format!("The model has replied {RUNAWAY_REPLIES} times without finishing");
        let ask = Ask::Confirm { message: format!("{count}. Let it go on?"), action: "Go on".into() };
        let answer = self.workbench.prompts.ask(Some(&self.session.id), None, ask, &[Decision::Once]).await;
        if answer.is_none_or(|answer| answer.decision == Decision::No) {
            return Err(Error::new(ErrorCode::Limit, format!("{count}, so it was stopped. Send a message to go on.")));
        }
        self.replies = 0;
        Ok(())
    }

    async fn choose_model(&self) -> Result<Model> {
        let model = self.workbench.chat_model(self.session.model.clone())?;
        let (endpoint, setup) =
            tokio::try_join!(self.workbench.chat_endpoint(model), self.workbench.model_setup(&self.session))?;
        Ok(Model { endpoint, setup })
    }

    /// The next reply, after making room or leaving out what the model refuses.
    async fn ask(&mut self, model: &Model) -> Result<Reply> {
        let Model { endpoint, setup } = model;
        let name = endpoint.model.reference();
        let is_full = |window| summary::is_nearly_full(self.history.tokens(setup), window);
        if endpoint.model.context_window.is_some_and(is_full) {
            self.summarise(model, Keep::Latest).await?;
        }
        let mut ways_to_shorten = [Keep::Latest, Keep::Unanswered].into_iter();
        loop {
            self.history.leave_out_parts_refused_by(&name);
            self.live.begin(TurnActivity::Replying);
            let request = Request {
                system: &setup.system,
                tools: &setup.tools,
                messages: self.history.prompt(),
                cache_key: Some(self.session.id.as_str()),
                reasoning: true,
                effort: self.session.effort,
            };
            let error =
                match readback_chat::stream(endpoint, request, &self.tab, &|progress| self.live.report(progress)).await
                {
                    Ok(reply) => return Ok(reply),
                    Err(error) => error,
                };
            let (part, what) = match error.code {
                ErrorCode::Unreadable => (PromptPart::Images, "the images, so it is asked without them"),
                ErrorCode::Conflict => (PromptPart::Reasoning, "its earlier reasoning, so it is asked without that"),
                ErrorCode::Overflow => {
                    while !self.summarise(model, ways_to_shorten.next().ok_or_else(|| error.clone())?).await? {}
                    continue;
                }
                _ => return Err(error),
            };
            if !self.history.holds(part) {
                return Err(error);
            }
            let text = format!("{name} refused {what}. {error}");
            self.append(MessageBody::Notice { text, refused: Some((name.clone(), part)) }, None, None);
        }
    }

    /// Saves a reply and runs its calls.
    async fn take_up(&mut self, model: &Model, reply: Reply) -> Result<()> {
        // With no counts, the cost is unknown, and so is any sum that holds it.
        let usage = reply.usage.unwrap_or_default();
        let calls: Vec<_> = reply.message.tool_calls().cloned().collect();
        let says_something = |block: &Block| !matches!(block, Block::Reasoning { .. });
        let is_silent = !reply.hit_output_limit && !reply.message.blocks.iter().any(says_something);
        self.replies += 1;
        self.unsettled.0 += usage;
        let body = MessageBody::Assistant {
            model: model.endpoint.model.reference(),
            blocks: reply.message.blocks,
            hit_output_limit: reply.hit_output_limit,
            totals: if calls.is_empty() { Some(self.settle().await) } else { None },
        };
        let id = self.append(body, Some(usage), reply.message.replay);
        if is_silent {
            let text = "The model ended its turn without an answer. Ask again, or choose another model.".into();
            self.append(MessageBody::Notice { text, refused: None }, None, None);
        }
        if calls.is_empty() {
            return Ok(());
        }
        self.run_calls(&id, &calls).await;
        self.unsettled.1.push(id);
        if self.live.stop.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// False if there is nothing to summarise.
    async fn summarise(&mut self, model: &Model, keep: Keep) -> Result<bool> {
        let Some(cut) = summary::cut(&self.history, keep, model.endpoint.model.context_window) else {
            return Ok(false);
        };
        self.live.begin(TurnActivity::Summarising);
        let text = summary::write(&self.history, cut, &model.endpoint, &self.live, &self.tab).await?;
        let usage = self.tab.take().unwrap_or(Usage::FREE);
        self.unsettled.0 += usage;
        let view = MessageView::new(self.history.head().cloned(), MessageBody::Summary { text }, Some(usage));
        let keeps = Some(self.history.length_from(cut) as u32);
        let head = self.save(NewMessage { keeps, ..view.to_save(&self.session.id, None) }, view, None);
        self.history = History::load(&self.workbench.store, Some(&head)).await?;
        Ok(true)
    }

    /// The usage since this was last asked.
    async fn settle(&mut self) -> Totals {
        if let Some(usage) = self.tab.take() {
            self.unsettled.0 += usage;
            // A record that cannot be written fails the turn at its end.
            let unanswered = vec![SessionChange::UnansweredUsage(usage)];
            let _ = self.workbench.store.change_session(&self.session.id, unanswered).await;
        }
        let (chat, replies) = std::mem::replace(&mut self.unsettled, (Usage::FREE, Vec::new()));
        let mut specialists = Usage::FREE;
        if !replies.is_empty() {
            let runs = self.workbench.store.runs_at(&self.session.id, &replies).await;
            let usages = runs.map(|runs| Vec::from_iter(runs.iter().filter_map(|run| run.tally.usage)));
            usages.unwrap_or_else(|_| vec![Usage::default()]).into_iter().for_each(|usage| specialists += usage);
        }
        self.totals.add(chat, specialists);
        Totals::of(chat, specialists)
    }

    /// Adds a message to the branch. It commits with the next batch.
    pub fn append(&mut self, body: MessageBody, usage: Option<Usage>, replay: Option<Replay>) -> MessageId {
        let view = MessageView::new(self.history.head().cloned(), body, usage);
        self.save(view.to_save(&self.session.id, replay.as_ref()), view, replay)
    }

    fn save(&mut self, row: NewMessage, view: MessageView, replay: Option<Replay>) -> MessageId {
        self.workbench.store.queue_message(row);
        self.live.clear_progress();
        self.live.emit(ChatEvent::MessageAdded { session: self.session.id.clone(), message: Box::new(view.abridge()) });
        self.history.push(view, replay).id.clone()
    }
}
