//! The OAuth exchanges, on rmcp: discovery, registration, authorization, refresh and revocation.

use std::time::Duration;

use indexmap::IndexSet;
use readback_pace::http::transport_error;
use readback_pace::proxy;
use readback_types::{Error, ErrorCode, Result, now_ms};
use reqwest::redirect::Policy;
use rmcp::transport::auth::{
    AuthError, AuthorizationCallback, AuthorizationManager, AuthorizationMetadata, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, StoredCredentials, WWWAuthenticateParams,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::redirect::Redirect;
use crate::entry::{is_loopback, settings_error};
use crate::http::web;

/// A token is renewed this long before it expires, or halfway if its life is short.
const RENEWAL_MARGIN_SECONDS: u64 = 30;

/// An entry's `oauth` settings.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Options {
    client_id: Option<String>,
    pub client_secret: Option<String>,
    client_name: Option<String>,
    client_metadata_url: Option<String>,
    scope: String,
    pub callback_port: Option<u16>,
    pub callback_url: Option<String>,
    auth_server_metadata_url: Option<String>,
    allow_private_addresses: bool,
}

/// All that a sign-in leaves behind. It is kept only in the secret store.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grant {
    /// The server that it was made for.
    pub url: String,
    /// That server's name for itself (RFC 8707).
    resource: String,
    metadata: AuthorizationMetadata,
    client_secret: Option<String>,
    /// rmcp's `StoredCredentials`.
    credentials: Value,
    /// The scopes that the server has asked for since.
    wanted: Vec<String>,
}

impl Grant {
    fn tokens(&self) -> &Value {
        &self.credentials["token_response"]
    }

    pub fn access_token(&self) -> &str {
        self.tokens()["access_token"].as_str().unwrap_or_default()
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let tokens = ["access_token", "refresh_token"].into_iter().filter_map(|key| self.tokens()[key].as_str());
        tokens.chain(self.client_secret.as_deref())
    }

    fn client_id(&self) -> &str {
        self.credentials["client_id"].as_str().unwrap_or_default()
    }

    pub fn lacking(&self, challenge: &str) -> Self {
        let mut grant = self.clone();
        let demanded = Url::parse(&self.url).ok().and_then(|url| WWWAuthenticateParams::parse(challenge, &url).scope);
        grant.wanted.extend(demanded.filter(|scope| !self.wanted.contains(scope)));
        grant
    }

    pub fn is_due(&self) -> bool {
        let life = self.tokens()["expires_in"].as_u64().filter(|_| self.tokens()["refresh_token"].is_string());
        life.zip(self.credentials["token_received_at"].as_u64()).is_some_and(|(life, received)| {
            (now_ms() as u64 / 1000).saturating_sub(received) >= life - RENEWAL_MARGIN_SECONDS.min(life / 2)
        })
    }
}

fn failure(cause: AuthError) -> Error {
    let advice = match cause {
        AuthError::RegistrationFailed(_) => {
            " Register a client with the service, and put its id in \"oauth\": {\"clientId\": …}."
        }
        AuthError::AuthorizationServersUnavailable { .. } => {
            " If it is on your own network, set \"oauth\": {\"allowPrivateAddresses\": true}."
        }
        _ => "",
    };
    Error::new(ErrorCode::Unauthorized, format!("{cause}.{advice}"))
}

async fn manager(url: &str, options: &Options) -> Result<(AuthorizationManager, InMemoryCredentialStore)> {
    let manager = match options.allow_private_addresses {
        true => AuthorizationManager::new_allowing_private_addresses(url).await,
        false => AuthorizationManager::new(url).await,
    };
    let (mut manager, store) = (manager.map_err(failure)?, InMemoryCredentialStore::new());
    // rmcp's own client would take a sign-in on this computer to the proxy. Its check of resolved addresses is no loss,
    // as behind a proxy it resolves none.
    let addresses = [url].into_iter().chain(options.auth_server_metadata_url.as_deref());
    if addresses.filter_map(|address| Url::parse(address).ok()).any(|address| proxy::would_divert(&address)) {
        let client = proxy::builder().redirect(Policy::none()).timeout(Duration::from_secs(30)).build();
        manager.with_client(client.map_err(transport_error)?).map_err(failure)?;
    }
    manager.set_credential_store(store.clone());
    Ok((manager, store))
}

/// Anything else would send a secret in clear, or have the system open who knows what.
fn secure(address: &str) -> Result<Url> {
    let is_secure = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
    let refusal = || settings_error(format!("The sign-in address {address:?} is not HTTPS, so it is not used."));
    Url::parse(address).ok().filter(is_secure).ok_or_else(refusal)
}

async fn fetch_metadata(url: Url) -> Result<AuthorizationMetadata> {
    let response = web(&url).get(url.clone()).timeout(Duration::from_secs(15)).send().await.map_err(transport_error)?;
    response
        .json()
        .await
        .map_err(|_| settings_error(format!("{url} does not hold an authorization server's metadata.")))
}

async fn discover(
    manager: &AuthorizationManager,
    url: &Url,
    options: &Options,
    challenge: Option<&str>,
) -> Result<AuthorizationMetadata> {
    if let Some(address) = &options.auth_server_metadata_url {
        return fetch_metadata(secure(address)?).await;
    }
    let is_own = |issuer: &str| Url::parse(issuer).is_ok_and(|issuer| issuer.origin() == url.origin());
    match manager.resolve_metadata_from_challenge(challenge).await {
        Ok(found) => Ok(found.metadata),
        // Revision 2025-03-26 keeps the metadata at the server's root, whatever the issuer's path.
        Err(AuthError::AuthorizationServerMismatch { expected_issuer, received_issuer })
            if is_own(&expected_issuer) && is_own(&received_issuer) =>
        {
            fetch_metadata(secure(&format!(
                "{}/.well-known/oauth-authorization-server",
                url.origin().ascii_serialization()
            ))?)
            .await
        }
        Err(cause) => Err(failure(cause)),
    }
}

pub(super) async fn sign_in(
    url: &Url,
    options: &Options,
    challenge: Option<&str>,
    earlier: Option<&Grant>,
    open_browser: impl Fn(&str),
) -> Result<Grant> {
    // The query is no part of a resource's name, and may hold a key.
    let (mut manager, store) = manager(&url[..url::Position::AfterPath], options).await?;
    let metadata = discover(&manager, url, options, challenge).await?;
    secure(&metadata.authorization_endpoint).and(secure(&metadata.token_endpoint))?;
    manager.set_metadata(metadata.clone());

    let demanded =
        challenge.and_then(|challenge| WWWAuthenticateParams::parse(challenge, url).scope).unwrap_or_default();
    let advertised = if options.scope.is_empty() { manager.select_initial_scopes(&[]).await } else { Vec::new() };
    let granted = earlier.and_then(|grant| grant.credentials["granted_scopes"].as_array()).into_iter().flatten();
    let scopes =
        granted.filter_map(Value::as_str).chain(options.scope.split_whitespace()).chain(demanded.split_whitespace());
    let scopes =
        scopes.chain(earlier.iter().flat_map(|grant| &grant.wanted).flat_map(|scope| scope.split_whitespace()));
    let scopes = Vec::from_iter(scopes.chain(advertised.iter().map(String::as_str)).collect::<IndexSet<_>>());

    let redirect = Redirect::listen(options).await?;
    let takes_documents = metadata.additional_fields.get("client_id_metadata_document_supported") == Some(&json!(true));
    let client_secret =
        match options.client_id.as_ref().or(options.client_metadata_url.as_ref().filter(|_| takes_documents)) {
            Some(id) => {
                let mut client = OAuthClientConfig::new(id, &redirect.uri);
                client.client_secret.clone_from(&options.client_secret);
                manager.configure_client(client).map_err(failure)?;
                options.client_secret.clone()
            }
            None => {
                let name = options.client_name.as_deref().unwrap_or("Readback");
                manager.register_client(name, &redirect.uri, &scopes).await.map_err(failure)?.client_secret
            }
        };

    let page = secure(&manager.get_authorization_url(&scopes).await.map_err(failure)?)?;
    let parameter = |name: &str| page.query_pairs().find(|(key, _)| key == name).unwrap_or_default().1.into_owned();
    open_browser(page.as_str());
    let answer = AuthorizationCallback::from_redirect_url(redirect.receive(&parameter("state")).await?.as_str())
        .map_err(failure)?;
    manager
        .exchange_code_for_token_with_issuer(&answer.code, &answer.csrf_token, answer.issuer.as_deref())
        .await
        .map_err(failure)?;
    let credentials = json!(store.load().await.map_err(failure)?);
    Ok(Grant {
        url: url.to_string(),
        resource: parameter("resource"),
        metadata,
        client_secret,
        credentials,
        wanted: Vec::new(),
    })
}

/// `None` when only a new sign-in will do.
pub(super) async fn refresh(grant: &Grant, options: &Options) -> Result<Option<Grant>> {
    let Ok(credentials) = serde_json::from_value::<StoredCredentials>(grant.credentials.clone()) else {
        return Ok(None);
    };
    // rmcp writes an address in its normal form, and keeps any other spelling only from discovery.
    let is_normal = Url::parse(&grant.resource).is_ok_and(|url| url.as_str() == grant.resource);
    let (mut manager, store) = manager(if is_normal { &grant.resource } else { &grant.url }, options).await?;
    if !is_normal {
        let _ = manager.resolve_metadata().await;
    }
    manager.set_metadata(grant.metadata.clone());
    let mut client = OAuthClientConfig::new(grant.client_id(), &grant.url);
    client.client_secret = options.client_secret.clone().or(grant.client_secret.clone());
    manager.configure_client(client).map_err(failure)?;
    store.save(credentials).await.map_err(failure)?;
    match manager.refresh_token().await {
        Ok(_) => Ok(Some(Grant { credentials: json!(store.load().await.map_err(failure)?), ..grant.clone() })),
        Err(AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_)) => Ok(None),
        Err(AuthError::TokenRefreshFailed(cause)) if cause.contains("invalid_client") => Ok(None),
        Err(cause) => Err(Error::new(ErrorCode::Unavailable, format!("{cause}. Try again, or sign out and in."))),
    }
}

/// Tells the service that the tokens are no longer wanted, if it offers that (RFC 7009).
pub(super) async fn revoke(grant: &Grant) {
    let endpoint = grant.metadata.additional_fields.get("revocation_endpoint").and_then(Value::as_str);
    let is_beside_tokens =
        |url: &Url| Url::parse(&grant.metadata.token_endpoint).is_ok_and(|tokens| tokens.origin() == url.origin());
    let Some(url) = endpoint.and_then(|endpoint| secure(endpoint).ok()).filter(is_beside_tokens) else { return };
    let token = grant.tokens()["refresh_token"].as_str().unwrap_or(grant.access_token());
    let form = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("token", token), ("client_id", grant.client_id())])
        .finish();
    let request = web(&url).post(url).header("content-type", "application/x-www-form-urlencoded").body(form);
    let request =
        grant.client_secret.iter().fold(request, |request, secret| request.basic_auth(grant.client_id(), Some(secret)));
    let _ = request.timeout(Duration::from_secs(3)).send().await;
}
