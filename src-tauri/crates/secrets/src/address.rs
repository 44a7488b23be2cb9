//! Passwords and keys in addresses. An address that people typed is often no valid URL, so it is not parsed as one.

use std::ops::Range;

use crate::names::{is_listed, is_name_character};
use crate::{Found, looks, offset_in};

/// Where `user:password` ends. A password may have an `@` of its own, and so may a query.
fn end_of_credentials(address: &str) -> Option<usize> {
    let signs = address.match_indices('@').map(|(at, _)| at);
    signs
        .reduce(|end, next| if address[end..next].contains('=') || address[..next].ends_with('/') { end } else { next })
}

/// `rest` follows `://`.
fn credentials(rest: &str, is_web: bool) -> Option<Found> {
    let end = end_of_credentials(rest)?;
    let Some((user, password)) = rest[..end].split_once(':') else {
        let is_key = !rest[..end].contains(['/', '?']) && (is_web || looks::is_random(&rest[..end]));
        return is_key.then(|| Found::new("key", 0..end, true));
    };
    let may_be_port = password.split_once(['/', '?', ' ']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    if user.contains(['/', '[', '?', ' '])
        || (may_be_port && (password.contains(['=', ' ']) || password.ends_with('/')))
    {
        return None;
    }
    Some(match password.is_empty() && is_web {
        true => Found::new("key", 0..user.len(), true),
        false => Found::new("password", user.len() + 1..end, !(may_be_port && is_web)),
    })
}

/// `user:password@tcp(host)/db` and `user/password@host:1521`, but not `image:tag@sha256:…` or `npm:package@1.2`.
fn password_without_scheme(word: &str) -> Option<Range<usize>> {
    let (credentials, host) = word.split_once('@')?;
    let has_port = host.split_once(':').is_some_and(|(_, port)| port.starts_with(|c: char| c.is_ascii_digit()));
    let colon = credentials.find(':').or(credentials.find('/').filter(|_| has_port))?;
    let user = word[..colon].rsplit('=').next()?;
    let end = colon + end_of_credentials(&word[colon..])?;
    let is_user = !user.is_empty() && user.chars().all(is_name_character) && !is_listed("specifier", user);
    (is_user && !word[end..].starts_with("@sha256:")).then_some(colon + 1..end)
}

fn in_word(word: &str) -> Vec<Found> {
    let mut found = Vec::new();
    if !word.contains("://") {
        found.extend(password_without_scheme(word).map(|range| Found::new("password", range, true)));
    }
    for (at, joint) in word.match_indices("://").take(16) {
        let is_web = ["http", "https", "ws", "wss"].iter().any(|scheme| word[..at].ends_with(scheme));
        let (start, rest) = (at + joint.len(), &word[at + joint.len()..]);
        // A list of addresses has credentials in each.
        let rest = rest.split_once("://").map_or(rest, |(own, _)| own);
        found.extend(credentials(rest, is_web).map(|found| found.shifted(start)));

        // Hosted servers and webhooks carry their key in the path. A repository's address has hashes there.
        let base = rest.split('?').next().filter(|base| is_web && !base.contains("git")).unwrap_or_default();
        let is_sure = ["mcp", "/sse", "hook"].iter().any(|sign| base.contains(sign));
        for key in base.split('/').skip(1).filter(|segment| looks::is_random(segment)) {
            let at = offset_in(word, key);
            found.push(Found::new("key", at..at + key.len(), is_sure));
        }
    }
    found
}

pub(crate) fn find(text: &str) -> Vec<Found> {
    // A quote or a space inside a lone address belongs to its password.
    let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphanumeric));
    let is_lone = has_scheme || (!text.contains(char::is_whitespace) && text.starts_with(char::is_alphanumeric));
    let words = text.split(|c: char| !is_lone && (c.is_whitespace() || matches!(c, '"' | '\'')));
    let in_place = |word: &str| {
        let start = offset_in(text, word);
        in_word(word).into_iter().map(move |found| found.shifted(start))
    };
    words.flat_map(in_place).collect()
}
