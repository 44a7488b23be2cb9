//! One call as its client sees it: progress, questions, and the result.

use std::time::Duration;

use readback_types::{Image, PromptId};
use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, CustomRequest, InputRequiredResult, InputResponses,
    ProgressNotificationParam, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{News, Question};
use crate::ElicitationAnswer;

const ELICIT: &str = "elicitation/create";
/// The key of the one question in a result that asks for input.
const QUESTION: &str = "question";
/// Progress is repeated this often, so that a client does not give up on a slow call.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Dropping it stops the call.
pub(super) struct Exchange {
    news: mpsc::UnboundedReceiver<News>,
    _stop: DropGuard,
}

/// A call whose question went out as a result.
pub(super) struct Pause {
    exchange: Exchange,
    answer: oneshot::Sender<ElicitationAnswer>,
}

impl Pause {
    pub fn resume(self, responses: Option<InputResponses>) -> Exchange {
        let response = responses.and_then(|mut responses| responses.remove(QUESTION));
        let _ = self.answer.send(answer_from(response.unwrap_or_default()));
        self.exchange
    }
}

impl Exchange {
    pub fn new(news: mpsc::UnboundedReceiver<News>, stop: CancellationToken) -> Self {
        Self { news, _stop: stop.drop_guard() }
    }

    /// Follows the call to its end. A stateless client takes no requests, so there a question ends this request, and
    /// `keep` gets the call with the state under which the client will come back.
    pub async fn carry_on(
        mut self,
        context: &RequestContext<RoleServer>,
        keep: impl FnOnce(String, Pause),
    ) -> Result<CallToolResponse, ErrorData> {
        let is_stateless = context.protocol_version().is_some_and(|version| !version.has_initialize());
        // Progress must rise, and nobody knows how many calls a script will make, so it counts the reports.
        let (mut reports, mut status) = (0u32, "Running".to_owned());
        loop {
            let news = tokio::select! {
                news = self.news.recv() => news,
                () = tokio::time::sleep(HEARTBEAT) => Some(News::Progress(status.clone())),
                () = context.ct.cancelled() => None,
            };
            match news.ok_or_else(|| ErrorData::internal_error("The call was stopped.", None))? {
                News::Done { text, images, is_error } => return Ok(result(text, images, is_error).into()),
                News::Progress(message) => {
                    (reports, status) = (reports + 1, message);
                    if let Some(token) = context.meta.get_progress_token() {
                        let mut progress = ProgressNotificationParam::new(token, reports.into());
                        progress.message = Some(status.clone());
                        let _ = context.peer.notify_progress(progress).await;
                    }
                }
                News::Question(question) if is_stateless => {
                    let request = json!({ QUESTION: { "method": ELICIT, "params": params_of(&question) } });
                    let Ok(requests) = serde_json::from_value(request) else { continue };
                    let state = PromptId::generate().to_string();
                    keep(state.clone(), Pause { exchange: self, answer: question.answer });
                    return Ok(InputRequiredResult::new(Some(requests), Some(state)).into());
                }
                News::Question(question) => ask(&context.peer, question).await,
            }
        }
    }
}

fn result(text: String, images: Vec<Image>, is_error: bool) -> CallToolResult {
    let images = images.into_iter().map(|image| ContentBlock::image(image.data, image.mime_type));
    let content = std::iter::once(ContentBlock::text(text)).chain(images).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

fn params_of(question: &Question) -> Value {
    json!({ "mode": "form", "message": question.message, "requestedSchema": question.schema })
}

/// Whatever is not a well-formed answer is no yes.
fn answer_from(mut response: Value) -> ElicitationAnswer {
    if response["action"] == "accept" && response["content"].is_null() {
        response["content"] = json!({});
    }
    serde_json::from_value(response).unwrap_or(ElicitationAnswer::Cancel)
}

/// Sends the question, and leaves a task to await its answer or take it back.
async fn ask(peer: &Peer<RoleServer>, mut question: Question) {
    // Untyped, so that a server's own form passes through as it was written.
    let request = ServerRequest::CustomRequest(CustomRequest::new(ELICIT, Some(params_of(&question))));
    let Ok(mut sent) = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await else { return };
    tokio::spawn(async move {
        tokio::select! {
            response = &mut sent.rx => {
                let response = response.ok().and_then(Result::ok);
                let _ = question.answer.send(answer_from(json!(response)));
            }
            () = question.answer.closed() => drop(sent.cancel(None).await),
        }
    });
}
