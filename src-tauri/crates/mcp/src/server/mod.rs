//! One configured server: its state, and its connections, each made when it is first needed.

mod connect;
mod links;
mod requests;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use readback_types::{Error, ErrorCode, Result, ServerConfig, ToolDefinition};
use serde::Serialize;
use ts_rs::TS;

use self::links::{Link, Links};
use crate::checkup::Checkup;
use crate::connection::Connection;
use crate::entry;
use crate::listing::Listing;
use crate::log::{Log, LogLine};
use crate::oauth::Account;
use crate::pool::Shared;
use crate::remembered::Remembered;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ServerState {
    Disabled,
    /// It starts when it is needed.
    Idle,
    Connecting,
    Connected,
    NeedsSignIn,
    /// It was connected, and starts again with the next call.
    Disconnected,
    Failed,
}

pub struct Server {
    name: String,
    entry: RwLock<Result<ServerConfig>>,
    shared: Arc<Shared>,
    links: Mutex<Links>,
    listing: Remembered<Listing>,
    /// As listed by a connection that knew of no folder.
    tools: Remembered<Vec<ToolDefinition>>,
    /// A server that knows a folder may describe it in its tools, so such a list is for that folder alone.
    folders_tools: Mutex<HashMap<Arc<Path>, Arc<Vec<ToolDefinition>>>>,
    checkup: Mutex<Checkup>,
    log: Arc<Log>,
    account: Arc<Account>,
}

impl Server {
    pub(crate) fn new(name: String, entry: Result<ServerConfig>, shared: Arc<Shared>) -> Arc<Self> {
        let (config, log) = (entry.clone().unwrap_or_default(), Arc::<Log>::default());
        let fingerprint = entry::fingerprint(&config);
        Arc::new(Self {
            listing: Remembered::new(&shared.cache_dir, &name, "listing", &fingerprint),
            tools: Remembered::new(&shared.cache_dir, &name, "tools", &fingerprint),
            account: Arc::new(Account::new(&name, &config, shared.clone(), log.clone())),
            name,
            entry: RwLock::new(entry),
            shared,
            folders_tools: Mutex::default(),
            links: Mutex::default(),
            checkup: Mutex::default(),
            log,
        })
    }

    pub(crate) fn has_entry(&self, entry: &Result<ServerConfig>) -> bool {
        *self.entry.read() == *entry
    }

    /// A change of policy alone keeps the connection.
    pub(crate) fn reconfigured(self: Arc<Self>, entry: Result<ServerConfig>) -> Arc<Self> {
        let reach = |entry: &Result<ServerConfig>| {
            let usable = entry.as_ref().ok().filter(|config| entry::check(config).is_ok());
            usable.map(|config| (entry::fingerprint(config), config.enabled != Some(false)))
        };
        let before = reach(&self.entry.read());
        if before.is_some() && before == reach(&entry) {
            *self.entry.write() = entry;
            return self;
        }
        self.retire();
        Self::new(self.name.clone(), entry, self.shared.clone())
    }

    /// Ends the connections for good, and gives them for a last farewell.
    pub(crate) fn retire(&self) -> Vec<Arc<Connection>> {
        let mut links = self.links.lock();
        links.is_retired = true;
        links.end()
    }

    pub(crate) async fn close(&self) {
        futures::future::join_all(self.retire().iter().map(|connection| connection.close())).await;
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn config(&self) -> ServerConfig {
        self.entry.read().clone().unwrap_or_default()
    }

    pub fn is_enabled(&self) -> bool {
        !self.entry.read().as_ref().is_ok_and(|config| config.enabled == Some(false))
    }

    pub fn is_being_called(&self) -> bool {
        self.links.lock().all().any(|link| link.live().is_some_and(|open| open.calls().has_caller()))
    }

    fn usable_config(&self) -> Result<ServerConfig> {
        let config = self.entry.read().clone()?;
        entry::check(&config).map_err(|error| error.during(&self.name))?;
        Ok(config)
    }

    /// With the error that explains it, if any.
    pub fn state(&self) -> (ServerState, Option<Error>) {
        if !self.is_enabled() {
            return (ServerState::Disabled, None);
        }
        if let Err(error) = self.usable_config() {
            return (ServerState::Failed, Some(error));
        }
        match &self.links.lock().first {
            Link::Idle => (ServerState::Idle, None),
            Link::Connecting(..) => (ServerState::Connecting, None),
            Link::Open { connection, .. } => match connection.trouble() {
                None if self.account.was_refused() => (ServerState::NeedsSignIn, Some(self.account.sign_in_required())),
                None => (ServerState::Connected, None),
                ending => (ServerState::Disconnected, ending),
            },
            Link::Failed { error, .. } if error.code == ErrorCode::SignInRequired => {
                (ServerState::NeedsSignIn, Some(error.clone()))
            }
            Link::Failed { error, .. } => (ServerState::Failed, Some(error.clone())),
        }
    }

    /// Why it could not be connected.
    pub fn problem(&self) -> Option<String> {
        let failure = match &self.links.lock().first {
            Link::Failed { error, .. } => Some(error.clone()),
            _ => None,
        };
        failure.or_else(|| self.usable_config().err()).map(|error| error.message)
    }

    /// The live listing, else the one from the last time that it ran.
    pub fn listing(&self) -> Option<Arc<Listing>> {
        self.listing.get()
    }

    pub fn known_tools(&self) -> Option<Arc<Vec<ToolDefinition>>> {
        self.tools.get()
    }

    /// The tools as a run in `folder` knows them.
    pub fn tools_in(&self, folder: Option<&Path>) -> Option<Arc<Vec<ToolDefinition>>> {
        folder.and_then(|folder| self.folders_tools.lock().get(folder).cloned()).or_else(|| self.known_tools())
    }

    pub fn instructions(&self) -> Option<String> {
        self.listing()?.instructions.clone()
    }

    pub fn log(&self) -> Vec<LogLine> {
        self.log.lines()
    }

    pub fn checkup(&self) -> Checkup {
        self.checkup.lock().clone()
    }

    /// Waits until the server is connected and its tools are listed as they are now.
    pub async fn ready(self: &Arc<Self>) -> Result<()> {
        self.connection(&None).await?.listed().await
    }

    /// Ends the connections, and makes a new one.
    pub async fn restart(self: &Arc<Self>) -> Result<()> {
        self.links.lock().end();
        self.account.look_again();
        self.ready().await
    }

    pub async fn is_signed_in(&self) -> bool {
        self.account.is_signed_in().await
    }

    /// Signs in through the browser, and connects.
    pub async fn sign_in(self: &Arc<Self>) -> Result<()> {
        // The server's refusal says where to sign in, and for which scopes.
        if let Err(error) = self.ready().await
            && !matches!(error.code, ErrorCode::SignInRequired | ErrorCode::Unauthorized)
        {
            return Err(error);
        }
        self.account.sign_in().await?;
        self.restart().await
    }

    /// Where the browser was sent, while a sign-in waits for it.
    pub fn sign_in_page(&self) -> Option<String> {
        self.account.page()
    }

    /// Connects anew if another process has signed in or out.
    pub async fn follow_sign_in(self: Arc<Self>) -> Result<()> {
        let uses_account = self.is_enabled() && self.config().url.is_some();
        if uses_account && self.account.has_changed_elsewhere().await? { self.restart().await } else { Ok(()) }
    }

    /// Stops waiting for the browser.
    pub fn cancel_sign_in(&self) {
        self.account.cancel_sign_in();
    }

    pub async fn sign_out(&self) -> Result<()> {
        self.account.sign_out().await?;
        self.links.lock().end();
        self.shared.changed(&self.name);
        Ok(())
    }

    /// Deletes all that is kept about a server that is being removed.
    pub async fn forget(&self) -> Result<()> {
        self.listing.remove();
        self.tools.remove();
        self.account.sign_out().await
    }
}
