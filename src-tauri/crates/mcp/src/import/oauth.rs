//! Other clients' OAuth settings, in our terms.

use serde_json::{Map, Value};

/// Each of our keys, with others' words for it. Case and underscores do not count.
const KEYS: [(&str, &[&str]); 9] = [
    ("clientId", &[]),
    ("clientSecret", &[]),
    ("clientName", &[]),
    ("clientMetadataUrl", &[]),
    ("scope", &["scopes"]),
    ("callbackPort", &[]),
    ("callbackUrl", &["redirectUri"]),
    ("authServerMetadataUrl", &[]),
    ("allowPrivateAddresses", &[]),
];

pub(super) fn our_key(theirs: &str) -> Option<&'static str> {
    let is_theirs = |key: &&str| key.eq_ignore_ascii_case(&theirs.replace('_', ""));
    KEYS.iter().find(|(ours, others)| is_theirs(ours) || others.iter().any(is_theirs)).map(|(ours, _)| *ours)
}

/// A service compares the redirect address letter by letter, and Claude Code's users have registered this one.
pub(super) fn claude_code_redirect(port: impl std::fmt::Display) -> String {
    format!("http://localhost:{port}/callback")
}

pub(super) fn redirect_as_claude_code(oauth: &mut Map<String, Value>) {
    if !oauth.contains_key("callbackUrl")
        && let Some(port) = oauth.shift_remove("callbackPort")
    {
        oauth.insert("callbackUrl".into(), claude_code_redirect(port).into());
    }
}
