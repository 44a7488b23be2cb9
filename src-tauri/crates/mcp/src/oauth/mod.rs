//! A server's OAuth account: its saved grant, and the one refresh that all calls and processes share.

mod flow;
mod redirect;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use readback_pace::proxy;
use readback_types::{Error, ErrorCode, Result, ServerConfig, SessionId};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use self::flow::{Grant, Options};
use crate::entry::{self, settings_error};
use crate::log::Log;
use crate::pool::Shared;

pub(crate) struct Account {
    server: String,
    /// As written, with nothing expanded.
    url: Option<String>,
    options: Option<Value>,
    shared: Arc<Shared>,
    log: Arc<Log>,
    /// The outer `None`: not read from the secret store yet.
    grant: Mutex<Option<Option<Arc<Grant>>>>,
    renewing: tokio::sync::Mutex<()>,
    /// The `WWW-Authenticate` header of a refusal that no sign-in has answered yet.
    challenge: Mutex<Option<String>>,
    /// Ends the latest wait for the browser.
    browser_wait: Mutex<Option<DropGuard>>,
    /// The page that the browser was sent to, for as long as a sign-in waits there.
    page: Mutex<Weak<String>>,
    last_offer: tokio::sync::Mutex<Result<()>>,
    offers_settled: AtomicU64,
}

impl Account {
    pub fn new(server: &str, config: &ServerConfig, shared: Arc<Shared>, log: Arc<Log>) -> Self {
        Self {
            server: server.into(),
            url: config.url.clone(),
            options: config.oauth.clone(),
            shared,
            log,
            grant: Mutex::default(),
            renewing: tokio::sync::Mutex::default(),
            challenge: Mutex::default(),
            browser_wait: Mutex::default(),
            page: Mutex::default(),
            last_offer: tokio::sync::Mutex::new(Ok(())),
            offers_settled: AtomicU64::new(0),
        }
    }

    fn secret_name(&self) -> String {
        crate::secrets::sign_in_name(&self.server)
    }

    /// A grant that was made for another address is never used.
    async fn load(&self) -> Result<Option<Arc<Grant>>> {
        let (name, url) = (self.secret_name(), self.url.clone().unwrap_or_default());
        let read = move |host: &dyn crate::Host| {
            let Some(saved) = host.secret(&name)? else { return Ok(None) };
            let url = entry::parse_url(&host.expand(&url)?)?;
            Ok(serde_json::from_str(saved.expose_secret()).ok().filter(|grant: &Grant| grant.url == url.as_str()))
        };
        Ok(self.hold(self.shared.blocking(read).await?))
    }

    fn hold(&self, grant: Option<Grant>) -> Option<Arc<Grant>> {
        grant.iter().flat_map(Grant::secrets).for_each(|secret| self.log.hide(secret));
        self.grant.lock().insert(grant.map(Arc::new)).clone()
    }

    async fn save(&self, grant: Option<Grant>) -> Result<()> {
        let (name, json) = (self.secret_name(), grant.as_ref().map(|grant| json!(grant).to_string()));
        self.hold(grant);
        self.shared.blocking(move |host| host.set_secret(&name, json.as_deref())).await
    }

    async fn grant(&self) -> Result<Option<Arc<Grant>>> {
        let held = self.grant.lock().clone();
        match held {
            Some(grant) => Ok(grant),
            None => self.load().await,
        }
    }

    /// Forgets what is only in memory, as another process may have signed in or out.
    pub fn look_again(&self) {
        *self.grant.lock() = None;
        *self.challenge.lock() = None;
    }

    /// Takes up what another process has saved. Whether that is a sign-in or a sign-out, and no mere refresh.
    pub async fn has_changed_elsewhere(&self) -> Result<bool> {
        let _locks = self.lock().await?;
        let Some(held) = self.grant.lock().clone() else { return Ok(false) };
        Ok(match (held, self.load().await?) {
            (Some(held), Some(saved)) => self.was_refused() && held.access_token() != saved.access_token(),
            (held, saved) => held.is_some() != saved.is_some(),
        })
    }

    pub async fn is_signed_in(&self) -> bool {
        self.url.is_some() && self.grant().await.is_ok_and(|grant| grant.is_some())
    }

    pub async fn token(self: &Arc<Self>) -> Result<Option<String>> {
        let Some(grant) = self.grant().await? else { return Ok(None) };
        let token = Some(grant.access_token().to_owned());
        if grant.is_due() { Ok(self.renew(token.clone()).await?.or(token)) } else { Ok(token) }
    }

    /// A token other than `stale`, if one can be had without the person.
    pub async fn renew(self: &Arc<Self>, stale: Option<String>) -> Result<Option<String>> {
        let account = self.clone();
        // A task of its own: a caller that gives up halfway must not lose a token that can be used only once.
        let renewal = self.shared.saves.spawn(async move { account.renew_alone(stale.as_deref()).await });
        renewal.await.map_err(Error::internal)?
    }

    async fn renew_alone(&self, stale: Option<&str>) -> Result<Option<String>> {
        let _locks = self.lock().await?;
        let Some(grant) = self.load().await? else { return Ok(None) };
        if Some(grant.access_token()) != stale {
            return Ok(Some(grant.access_token().into()));
        }
        let renewed = flow::refresh(&grant, &self.settings().await?.1).await.map_err(|error| self.explain(error))?;
        let token = renewed.as_ref().map(|grant| grant.access_token().to_owned());
        self.save(renewed).await?;
        Ok(token)
    }

    async fn settings(&self) -> Result<(Url, Options)> {
        let not_remote =
            || Error::invalid(format!("The server \"{}\" runs on this machine, and has no sign-in.", self.server));
        let url = self.url.clone().ok_or_else(not_remote)?;
        let mut options = self.options.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
        let expand = move |host: &dyn crate::Host| {
            for value in options.values_mut() {
                if let Value::String(text) = value {
                    *text = host.expand(text)?;
                }
            }
            let options = serde_json::from_value(options.into())
                .map_err(|cause| settings_error(format!("The server's \"oauth\" settings are not valid: {cause}.")))?;
            Ok((entry::parse_url(&host.expand(&url)?)?, options))
        };
        let (url, options): (Url, Options) = self.shared.blocking(expand).await?;
        options.client_secret.iter().for_each(|secret| self.log.hide(secret));
        Ok((url, options))
    }

    fn explain(&self, error: Error) -> Error {
        let blame = self.url.as_deref().map(proxy::blame).filter(|_| !error.message.contains("the proxy"));
        let blame = blame.filter(|_| matches!(error.code, ErrorCode::Unauthorized | ErrorCode::Unavailable));
        Error::new(error.code, self.log.clean(&error.message) + &blame.unwrap_or_default())
            .during(format!("Could not sign in to \"{}\"", self.server))
    }

    /// Notes a refusal, and gives the error for it.
    pub async fn refused(&self, challenge: String) -> Error {
        let is_new = self.challenge.lock().replace(challenge.clone()).as_ref() != Some(&challenge);
        if is_new && challenge.contains("insufficient_scope") {
            // If this fails, the scope is still asked for as long as we run.
            let _ = self.remember_scope(&challenge).await;
        }
        self.sign_in_required()
    }

    /// The sign-in that answers a refusal may come from another process.
    async fn remember_scope(&self, challenge: &str) -> Result<()> {
        let _locks = self.lock().await?;
        let Some(grant) = self.load().await? else { return Ok(()) };
        self.save(Some(grant.lacking(challenge))).await
    }

    /// Held while the saved grant is read and replaced.
    async fn lock(&self) -> Result<impl Send> {
        let (in_process, name) = (self.renewing.lock().await, self.secret_name());
        Ok((in_process, self.shared.blocking(move |host| host.lock(&name)).await?))
    }

    pub fn was_refused(&self) -> bool {
        self.challenge.lock().is_some()
    }

    pub fn sign_in_required(&self) -> Error {
        let wants_scope =
            self.challenge.lock().as_ref().is_some_and(|challenge| challenge.contains("insufficient_scope"));
        let (server, need) = (&self.server, if wants_scope { "again, for a wider scope" } else { "first" });
        let message = format!(
            "The server \"{server}\" wants you to sign in {need}. Use Sign in under Servers, or run `readback mcp login {server}`."
        );
        Error::new(ErrorCode::SignInRequired, message)
    }

    pub async fn sign_in(&self) -> Result<()> {
        let outcome = self.sign_in_through_browser().await;
        self.shared.host.changed(&self.server);
        outcome
    }

    pub fn page(&self) -> Option<String> {
        self.page.lock().upgrade().as_deref().cloned()
    }

    async fn sign_in_through_browser(&self) -> Result<()> {
        let (url, options) = self.settings().await?;
        let (earlier, challenge) = (self.load().await?, self.challenge.lock().clone());
        let page = OnceLock::new();
        let open_browser = |address: &str| {
            *self.page.lock() = Arc::downgrade(page.get_or_init(|| Arc::new(address.to_owned())));
            self.shared.host.open_browser(&self.server, address);
            self.shared.host.changed(&self.server);
        };
        let given_up = CancellationToken::new();
        *self.browser_wait.lock() = Some(given_up.clone().drop_guard());
        let flow = flow::sign_in(&url, &options, challenge.as_deref(), earlier.as_deref(), open_browser);
        let grant = given_up.run_until_cancelled(flow).await.ok_or_else(Error::cancelled)?;
        let (grant, _locks) = (grant.map_err(|error| self.explain(error))?, self.lock().await?);
        self.save(Some(grant)).await?;
        *self.challenge.lock() = None;
        Ok(())
    }

    pub fn cancel_sign_in(&self) {
        *self.browser_wait.lock() = None;
    }

    pub async fn sign_out(&self) -> Result<()> {
        if self.url.is_none() {
            return Ok(());
        }
        let _locks = self.lock().await?;
        let grant = self.load().await.ok().flatten();
        self.save(None).await?;
        if let Some(grant) = grant {
            flow::revoke(&grant).await;
        }
        Ok(())
    }

    pub fn offers_settled(&self) -> u64 {
        self.offers_settled.load(Ordering::Acquire)
    }

    /// Calls that were refused together share one offer and its outcome.
    /// `settled_before` is `offers_settled` from before the refused request was sent.
    pub async fn offer_sign_in(&self, settled_before: u64, session: Option<&SessionId>) -> Result<()> {
        let mut outcome = self.last_offer.lock().await;
        if self.offers_settled() == settled_before {
            *outcome = match self.shared.host.offer_sign_in(&self.server, session).await {
                true => self.sign_in().await,
                false => Err(self.sign_in_required()),
            };
            self.offers_settled.fetch_add(1, Ordering::Release);
        }
        outcome.clone()
    }
}
