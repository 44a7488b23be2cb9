//! What only a window can do to a conversation: write during a turn, run several, and read page by page.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use readback_testkit::Home;
use readback_testkit::providers::{Providers, Turn, Wire};
use readback_types::{Effort, ErrorCode, MessageId, SessionId};
use readback_workbench::conversation::{AttachmentInput, ChatEvent, MessageBody, Progress, SendRequest, Sent};
use readback_workbench::{Event, FrontEnd, Options, Workbench};
use serde_json::json;
use tokio::sync::mpsc::UnboundedReceiver;

struct Window {
    workbench: Workbench,
    events: UnboundedReceiver<Event>,
    providers: Providers,
    home: Home,
}

impl Window {
    async fn open(turns: impl IntoIterator<Item = Turn>) -> Self {
        let providers = Providers::start(turns);
        Self::on(Home::new().with_providers(&providers), providers).await
    }

    async fn on(home: Home, providers: Providers) -> Self {
        let options = Options {
            home: Some(home.path()),
            user_folder: Some(home.user_folder()),
            front_end: FrontEnd::Window,
            ..Options::default()
        };
        let workbench = Workbench::open(options).await.unwrap();
        Self { events: workbench.subscribe(), workbench, providers, home }
    }

    async fn send(&self, session: Option<&SessionId>, text: &str) -> Sent {
        let request = SendRequest { session: session.cloned(), text: text.into(), ..SendRequest::default() };
        self.workbench.send_message(request).await.unwrap()
    }

    async fn until(&mut self, wanted: impl Fn(&Event) -> bool) {
        while !wanted(&tokio::time::timeout(Duration::from_secs(60), self.events.recv()).await.unwrap().unwrap()) {}
    }

    async fn until_idle(&mut self) {
        self.until(|event| matches!(event, Event::Chat(ChatEvent::TurnEnded { .. }))).await;
    }

    async fn until_replying(&mut self) {
        let count = self.providers.received().len();
        while self.providers.received().len() == count {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// The current branch, a word for each message.
    async fn branch(&self, session: &SessionId) -> Vec<String> {
        let page = self.workbench.messages(session.clone(), None, 1000, None).await.unwrap();
        let word = |body: MessageBody| match body {
            MessageBody::User { text, .. } => text,
            other => json!(other)["type"].as_str().unwrap().to_owned(),
        };
        page.messages.into_iter().map(|message| word(message.body)).collect()
    }
}

fn held_back(turn: Turn) -> (Arc<OnceLock<()>>, Turn) {
    let signal = Arc::new(OnceLock::new());
    (signal.clone(), Turn::After(signal, turn.into()))
}

fn stalled() -> Turn {
    Turn::Stall(Turn::say("An unfinished thought").into())
}

fn is_text(event: &Event) -> bool {
    matches!(event, Event::Chat(ChatEvent::ReplyProgress { progress: Progress::Text { text, .. }, .. }) if text == "ght")
}

#[tokio::test]
async fn a_message_typed_meanwhile_joins_the_next_request() {
    let (go_on, call) = held_back(Turn::call("read_source", json!({"source": "none"})));
    let (finish, answer) = held_back(Turn::say("One."));
    let mut window = Window::open([call, answer, Turn::say("Two.")]).await;
    let Sent { session, queued, .. } = window.send(None, "first").await;
    window.until_replying().await;
    let (second, unwanted) =
        (window.send(Some(&session), "second").await, window.send(Some(&session), "unwanted").await);
    assert!(!queued && second.queued);
    assert_eq!(window.workbench.session_detail(session.clone()).await.unwrap().queued.len(), 2);
    window.workbench.withdraw_message(unwanted.message).await.unwrap();
    window.workbench.set_session_model(session.clone(), Wire::Anthropic.model().parse().unwrap()).await.unwrap();
    go_on.set(()).unwrap();

    window.until_replying().await;
    assert_eq!(window.workbench.withdraw_message(second.message).await.unwrap_err().code, ErrorCode::Conflict);
    window.send(Some(&session), "third").await;
    finish.set(()).unwrap();
    window.until_idle().await;
    let expected = ["first", "assistant", "toolResult", "second", "assistant", "third", "assistant"];
    assert_eq!(window.branch(&session).await, expected);
    assert_eq!(window.providers.received()[1].path, "/v1/messages");
    assert!(window.workbench.search_sessions("unwanted".into(), 9).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_queued_message_outlives_stop_and_a_restart() {
    let mut window = Window::open([stalled(), Turn::say("Done.")]).await;
    let session = window.send(None, "first").await.session;
    window.until(is_text).await;
    let turn = window.workbench.session_detail(session.clone()).await.unwrap().turn.unwrap();
    assert_eq!(json!(turn.progress)[1]["text"], "An unfinished thought");
    window.send(Some(&session), "second").await;
    window.workbench.stop_turn(session.clone()).await.unwrap();
    assert!(window.workbench.session_detail(session.clone()).await.unwrap().turn.is_none());
    window.workbench.shutdown().await.unwrap();

    let mut window = Window::on(window.home, window.providers).await;
    assert_eq!(window.branch(&session).await, ["first", "interrupted"]);
    window.workbench.retry_turn(session.clone(), None).await.unwrap();
    window.until_idle().await;
    assert_eq!(window.branch(&session).await, ["first", "interrupted", "second", "assistant"]);
}

#[tokio::test]
async fn a_new_branch_leaves_what_was_queued_for_the_old_one_unsent() {
    let mut window = Window::open([stalled(), Turn::say("Edited."), Turn::say("Again.")]).await;
    let Sent { session, message, .. } = window.send(None, "first").await;
    window.until(is_text).await;
    window.send(Some(&session), "queued").await;
    window.workbench.stop_turn(session.clone()).await.unwrap();
    window.until_idle().await;

    let edit = SendRequest { text: "edit".into(), replaces: Some(message.clone()), ..SendRequest::default() };
    window.workbench.send_message(edit).await.unwrap();
    window.until_idle().await;
    let reply = window.workbench.session_detail(session.clone()).await.unwrap().session.head;
    window.workbench.retry_turn(session.clone(), reply).await.unwrap();
    window.until_idle().await;
    assert_eq!(window.workbench.session_detail(session.clone()).await.unwrap().queued.len(), 1);

    let old = window.workbench.messages(session.clone(), None, 9, Some(message.clone())).await.unwrap();
    assert!(old.is_other_branch && old.messages[0].id == message);
    assert_eq!(window.branch(&session).await, ["edit", "assistant"]);
}

#[tokio::test]
async fn an_effort_that_changes_during_a_reply_holds_from_the_next_request_and_a_stopped_reply_counts() {
    let (go_on, call) = held_back(Turn::call("read_source", json!({"source": "none"})));
    let mut window = Window::open([call, stalled()]).await;
    let (model, effort) = (Wire::Anthropic.model().parse().ok(), Some(Some(Effort::Low)));
    let request = SendRequest { text: "Go.".into(), model, effort, ..SendRequest::default() };
    let session = window.workbench.send_message(request).await.unwrap().session;
    window.until_replying().await;
    window.workbench.set_session_effort(session.clone(), Some(Effort::Max)).await.unwrap();
    go_on.set(()).unwrap();
    window.until(is_text).await;
    window.workbench.stop_turn(session.clone()).await.unwrap();

    let efforts =
        window.providers.received().into_iter().map(|mut request| request.body["output_config"]["effort"].take());
    assert_eq!(Vec::from_iter(efforts), ["low", "max"]);
    let used = window.workbench.session_detail(session).await.unwrap().totals.chat;
    assert_eq!([used.input, used.cache_read, used.output], [200, 40, 11]);
}

#[tokio::test]
async fn sessions_run_side_by_side_and_one_that_asks_says_so() {
    let mut window = Window::open([stalled(), Turn::call("write", json!({"path": "a.txt", "content": "a"}))]).await;
    let streaming = window.send(None, "streaming").await;
    window.until(is_text).await;
    let asking = window.workbench.new_session(Some(window.home.folder())).await.unwrap().id;
    window.send(Some(&asking), "asking").await;
    window.until(|event| matches!(event, Event::PromptOpened { .. })).await;
    window.providers.then([Turn::say("Done.")]);
    window.send(None, "finished").await;
    window.until_idle().await;

    let states = async || {
        let sessions = window.workbench.sessions().await.unwrap();
        json!(Vec::from_iter(sessions.into_iter().map(|it| (it.session.title, it.busy, it.needs_answer))))
    };
    assert_eq!(states().await, json!([["finished", false, false], ["asking", true, true], ["streaming", true, false]]));
    window.workbench.stop_turn(asking).await.unwrap();
    window.workbench.delete_session(streaming.session).await.unwrap();
    assert_eq!(states().await, json!([["asking", false, false], ["finished", false, false]]));
    assert!(!window.home.folder().join("a.txt").exists());
}

#[tokio::test]
async fn messages_that_race_with_stop_and_with_each_other_all_arrive_once() {
    let mut window = Window::open(vec![Turn::say("Yes."); 200]).await;
    let session = window.workbench.new_session(None).await.unwrap().id;
    let mut random = fastrand::Rng::with_seed(7);
    let typed = Vec::from_iter((0..40).map(|number| format!("#{number:02}")));
    for pair in typed.chunks(2) {
        let pause = |random: &mut fastrand::Rng| tokio::time::sleep(Duration::from_millis(random.u64(..25)));
        let (before_stop, before_second) = (pause(&mut random), pause(&mut random));
        let stop = async { (before_stop.await, window.workbench.stop_turn(session.clone()).await) };
        let second = async { (before_second.await, window.send(Some(&session), &pair[1]).await) };
        let _ = tokio::join!(window.send(Some(&session), &pair[0]), second, stop);
    }
    window.send(Some(&session), "last").await;
    while window.workbench.session_detail(session.clone()).await.unwrap().turn.is_some() {
        window.until_idle().await;
    }
    let mut branch = window.branch(&session).await;
    assert_eq!(branch[branch.len() - 2..], ["last", "assistant"]);
    branch.retain(|word| word.starts_with('#'));
    branch.sort();
    assert_eq!(branch, typed);
}

#[tokio::test]
async fn any_mix_of_faults_edits_and_models_leaves_requests_that_every_api_takes() {
    let mut random = fastrand::Rng::with_seed(11);
    let read = ("read_source".to_owned(), json!({"source": "none"}));
    let refusal = Turn::json(400, json!({"error": {"message": "No."}}));
    let turns = [
        Turn::say("Yes."),
        Turn::say("Quite."),
        Turn::say(""),
        Turn::Call(vec![read; 2]),
        Turn::Overflow,
        refusal,
        stalled(),
    ];
    let window = Window::open((0..2000).map(|_| random.choice(&turns).unwrap().clone())).await;
    let (workbench, session) = (&window.workbench, window.send(None, "#0").await.session);
    let mut typed = vec!["#0".to_owned()];
    for step in 1..80 {
        let messages = workbench.transcript(session.clone(), true).await.unwrap().messages;
        let any = random.choice(&messages).map(|message| message.id.clone());
        let send = |replaces, model| {
            let (session, text) = (Some(session.clone()), format!("#{step}"));
            workbench.send_message(SendRequest { session, text, replaces, model, ..SendRequest::default() })
        };
        let outcome = match random.u8(..8) {
            0 => workbench.retry_turn(session.clone(), any).await,
            1 => workbench.summarise_session(session.clone()).await,
            2 if any.is_some() => workbench.switch_branch(any.unwrap()).await,
            choice => {
                let model = random.choice(Wire::ALL).unwrap().model().parse().ok();
                send(any.filter(|_| choice == 3), model).await.map(|_| typed.push(format!("#{step}")))
            }
        };
        assert!(
            outcome.as_ref().err().is_none_or(|error| matches!(error.code, ErrorCode::Invalid | ErrorCode::Conflict))
        );
        tokio::time::sleep(Duration::from_millis(random.u64(..40))).await;
        if random.u8(..4) > 0 {
            workbench.stop_turn(session.clone()).await.unwrap();
        }
    }
    workbench.stop_turn(session.clone()).await.unwrap();
    // This fails the test if any request was invalid.
    assert!(window.providers.received().len() > 3);
    let saved = json!(workbench.transcript(session, true).await.unwrap()).to_string();
    assert!(typed.iter().all(|text| saved.contains(&format!("\"text\":\"{text}\""))));
}

#[tokio::test]
async fn a_reply_can_be_asked_for_again_as_a_branch() {
    let mut window = Window::open([Turn::say("First try."), Turn::say("Second try.")]).await;
    let session = window.send(None, "question").await.session;
    window.until_idle().await;
    let last = async |window: &Window| {
        window.workbench.messages(session.clone(), None, 1, None).await.unwrap().messages.remove(0)
    };
    let first = last(&window).await.id;
    window.workbench.retry_turn(session.clone(), Some(first.clone())).await.unwrap();
    window.until_idle().await;
    let second = last(&window).await;
    assert_eq!(second.alternatives, [first.clone(), second.id]);
    assert!(!window.providers.last_request().contains("First try."));
    window.workbench.switch_branch(first.clone()).await.unwrap();
    assert_eq!(last(&window).await.id, first);
}

#[tokio::test]
async fn a_page_holds_no_heavy_body_and_reaches_back_on_request() {
    let providers = Providers::start(vec![Turn::call("mcp__linear__dump", json!({"rows": 27_000})); 3]);
    providers.then([Turn::say("That is 5 MB each time.")]);
    let home = Home::new().with_tracker(json!({"exposure": "direct"})).with_providers(&providers);
    let mut window = Window::on(home, providers).await;
    let image = AttachmentInput::Pasted { name: "pasted".into(), data: format!("iVBORw0KGgo{}", "A".repeat(400_001)) };
    let request = SendRequest { text: "Fetch it.".into(), attachments: Some(vec![image]), ..SendRequest::default() };
    let Sent { session, message, .. } = window.workbench.send_message(request).await.unwrap();
    window.until_idle().await;

    let page = async |before: Option<&MessageId>, limit, through: Option<&MessageId>| {
        window.workbench.messages(session.clone(), before.cloned(), limit, through.cloned()).await.unwrap()
    };
    let (last, all) = (page(None, 3, None).await, page(None, 3, Some(&message)).await);
    assert_eq!([last.messages.len(), last.runs.len(), all.messages.len(), all.runs.len()], [3, 1, 8, 3]);
    assert_eq!(page(Some(&last.messages[0].id), 100, None).await.messages.len(), 5);
    assert!(json!(all).to_string().len() < 14_000);
    for abridged in [&all.messages[0], &all.messages[2]] {
        let whole = window.workbench.message(abridged.id.clone()).await.unwrap();
        assert!(abridged.abridged && !whole.abridged && json!(whole).to_string().len() > 15_000);
    }

    // The space comes back while the record is still open.
    let size = |name| window.home.path().join(name).metadata().unwrap().len();
    assert!(size("readback.db") + size("readback.db-wal") > 5_000_000);
    window.workbench.delete_session(session.clone()).await.unwrap();
    assert!(size("readback.db") + size("readback.db-wal") < 400_000);
    window.workbench.shutdown().await.unwrap();
}
