//! The streamable HTTP transport. rmcp keeps the session, resumes streams and renews a session that expired.

mod client;
mod denial;

use std::sync::Arc;

use readback_types::Error;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, CustomRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{StreamableHttpClientTransport, Transport};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

pub(crate) use self::client::{Client, web};
use crate::calls::NOT_SENT_AGAIN;
use crate::inbox::{Inbox, our_id};
use crate::launch::Address;
use crate::oauth::Account;

/// Above what the gate lets through, so that no request waits here while its timeout runs.
const MOST_REQUESTS: usize = 1024;

/// A request's exact JSON, which is sent in place of what rmcp would write.
#[derive(Clone)]
struct Body(bytes::Bytes);

/// Our own messages, on their way into rmcp's transport.
pub(crate) struct Outbox {
    queue: mpsc::UnboundedSender<(ClientJsonRpcMessage, Option<TaskTrackerToken>)>,
    notifications: TaskTracker,
}

impl Outbox {
    pub fn request(&self, id: u64, method: &str, json: String, is_stateless: bool) {
        // The stateless revision repeats some parameters as headers, and rmcp reads them from here.
        let params = is_stateless.then(|| serde_json::from_str(&json).ok()).flatten();
        let mut request = CustomRequest::new(method, params.map(|mut request: Value| request["params"].take()));
        request.extensions.insert(Body(json.into()));
        let request = JsonRpcMessage::request(ClientRequest::CustomRequest(request), RequestId::Number(id as i64));
        let _ = self.queue.send((request, None));
    }

    pub fn notify(&self, notification: Value) {
        if let Ok(notification) = serde_json::from_value(notification) {
            let _ = self.queue.send((notification, Some(self.notifications.token())));
        }
    }

    pub async fn flushed(&self) {
        self.notifications.close();
        self.notifications.wait().await;
    }
}

/// rmcp's transport, with our messages merged in and their replies kept out.
pub(crate) struct Session {
    transport: StreamableHttpClientTransport<Client>,
    ours: mpsc::UnboundedReceiver<(ClientJsonRpcMessage, Option<TaskTrackerToken>)>,
    inbox: Arc<Inbox>,
}

pub(crate) fn start(address: &Address, account: &Arc<Account>, inbox: Arc<Inbox>) -> (Session, Outbox, Client) {
    let client = Client::new(address, account, inbox.clone());
    // The client alone knows the address, which keeps a key in it out of rmcp's errors.
    let config = StreamableHttpClientTransportConfig::with_uri("").max_concurrent_requests(MOST_REQUESTS);
    let transport = StreamableHttpClientTransport::with_client(client.clone(), config);
    let (queue, ours) = mpsc::unbounded_channel();
    (Session { transport, ours, inbox }, Outbox { queue, notifications: TaskTracker::new() }, client)
}

fn id_of(request: &RequestId) -> Option<u64> {
    our_id(&request.to_string())
}

fn request_id(message: &ClientJsonRpcMessage) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Request(request) => Some(&request.id),
        _ => None,
    }
}

impl Session {
    fn send_ours(&mut self, message: ClientJsonRpcMessage, token: Option<TaskTrackerToken>) {
        let (id, inbox) = (request_id(&message).and_then(id_of), self.inbox.clone());
        let sending = self.transport.send(message);
        tokio::spawn(async move {
            if let (Err(cause), Some(id)) = (sending.await, id) {
                let error = match cause {
                    StreamableHttpError::Client(error) => error,
                    cause => inbox.unavailable(&format!("could not be called: {cause}.")),
                };
                inbox.calls.settle(id, Err(error));
            }
            drop(token);
        });
    }

    /// Whether the message concerns a request of ours. Its reply proper has gone to the inbox already,
    /// so an error here is rmcp's word that none will come.
    fn keep_out(&self, message: &ServerJsonRpcMessage) -> bool {
        match message {
            JsonRpcMessage::Response(response) => id_of(&response.id).is_some(),
            JsonRpcMessage::Error(failure) => {
                let Some(id) = failure.id.as_ref().and_then(id_of) else { return false };
                let deed = format!("gave no result ({}). {NOT_SENT_AGAIN}", json!(failure.error.message));
                self.inbox.calls.settle(id, Err(self.inbox.unavailable(&deed)));
                true
            }
            _ => false,
        }
    }
}

impl Transport<RoleClient> for Session {
    type Error = StreamableHttpError<Error>;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            tokio::select! {
                Some((message, token)) = self.ours.recv() => self.send_ours(message, token),
                message = self.transport.receive() => match message {
                    Some(message) if self.keep_out(&message) => {}
                    Some(message) => return Some(message),
                    None => {
                        self.inbox.calls.close(self.inbox.unavailable("ended the connection."));
                        return None;
                    }
                },
            }
        }
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.transport.close().await
    }
}
