//! An entry that takes the place of another keeps the rules that the user made for that one.

use readback_mcp::import::guessed_name;
use readback_mcp::secrets::{self, Kind, MASK};
use readback_settings::EntryParts;
use readback_types::{Approval, ServerConfig};
use serde_json::{Map, Value};
use url::{Origin, Url};

pub(super) struct Replacement {
    pub config: ServerConfig,
    /// The earlier entry's mistyped rules, which keep the server stopped until they are corrected.
    pub unread: Map<String, Value>,
    /// It starts the same package, or calls the same host.
    pub is_same_server: bool,
    /// What becomes of the rules.
    pub note: Option<&'static str>,
}

fn identity(config: &ServerConfig) -> (String, Option<Origin>) {
    let masked = secrets::replaced(config, |value| (value.kind != Kind::Plain).then(|| MASK.into()));
    (guessed_name(&masked), masked.url.and_then(|url| Some(Url::parse(&url).ok()?.origin())))
}

/// A yes was given to one server, and does not pass to another under its name. Every other rule stays.
pub(super) fn replace(earlier: EntryParts, mut config: ServerConfig) -> Replacement {
    let EntryParts { config: mut ours, mut unread, .. } = earlier;
    let is_same_server = identity(&ours) == identity(&config);
    let has_yes =
        ours.allow_hosted_readers == Some(true) || ours.tool_approval.values().any(|rule| *rule == Approval::Allow);
    let note = if has_yes && !is_same_server {
        ours.tool_approval.retain(|_, rule| *rule != Approval::Allow);
        ours.allow_hosted_readers = None;
        Some("It is another server, so what you allowed the old one will ask again. Your other rules are kept.")
    } else {
        (has_yes || !ours.tool_approval.is_empty() || !ours.tool_exposure.is_empty())
            .then_some("Your rules for it are kept.")
    };
    unread.retain(|key, value| ServerConfig::is_unread_guard(key, value));
    config.tool_approval.into_iter().for_each(|(tool, rule)| _ = ours.tool_approval.entry(tool).or_insert(rule));
    config.tool_exposure.into_iter().for_each(|(tool, rule)| _ = ours.tool_exposure.entry(tool).or_insert(rule));
    if is_same_server {
        config.not_secret.retain(|label| !ours.not_secret.contains(label));
        config.not_secret.append(&mut ours.not_secret);
        config.timeout = config.timeout.or(ours.timeout);
        config.description = config.description.or(ours.description);
        config.protocol = config.protocol.or(ours.protocol);
    }
    let config = ServerConfig {
        tool_approval: ours.tool_approval,
        tool_exposure: ours.tool_exposure,
        exposure: ours.exposure.or(config.exposure),
        enabled: ours.enabled.or(config.enabled),
        allow_hosted_readers: ours.allow_hosted_readers,
        ..config
    };
    Replacement { config, unread, is_same_server, note }
}
