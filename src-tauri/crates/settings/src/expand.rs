//! `${VAR}` and `${secret:NAME}` inside a setting's value.

use readback_types::Result;
use secrecy::ExposeSecret;

use crate::{Settings, settings_error};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    /// `mcp.json`: only `${...}` is special, as a bare `$name` is often meant for a shell.
    Braces,
    /// Keys and headers in `models.json`: `$NAME` expands too, and `$$` and `$!` escape.
    Credential,
}

pub(crate) enum Piece<'a> {
    Text(&'a str),
    Variable { name: &'a str, default: Option<&'a str> },
    Secret(&'a str),
}

impl Settings {
    /// Expands `${VAR}`, `${VAR:-default}`, `${env:VAR}` and `${secret:NAME}`; `$${` stands for a plain `${`.
    /// May block on the keychain.
    pub fn expand(&self, text: &str) -> Result<String> {
        self.expand_as(text, Syntax::Braces)
    }

    pub(crate) fn expand_as(&self, text: &str, syntax: Syntax) -> Result<String> {
        let resolve = |piece| match piece {
            Piece::Text(text) => Ok(text.to_owned()),
            Piece::Variable { name, default: Some(default) } => Ok(self.variable(name).unwrap_or(default.to_owned())),
            Piece::Variable { name, default: None } => (self.0.environment)(name).ok_or_else(|| {
                settings_error(format!("The variable {name} is not set. Set it where Readback is started."))
            }),
            Piece::Secret(name) => match self.secrets().get(name)? {
                Some(secret) => Ok(secret.expose_secret().to_owned()),
                None => Err(settings_error(format!(
                    "No secret named {name} is saved. Enter it again, or use a ${{VAR}} in its place."
                ))),
            },
        };
        pieces(text, syntax).map(resolve).collect()
    }
}

pub(crate) fn pieces(mut text: &str, syntax: Syntax) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, rest) = match text.find('$') {
            _ if text.is_empty() => return None,
            Some(0) => reference(&text[1..], syntax).unwrap_or((Piece::Text("$"), &text[1..])),
            Some(at) => (Piece::Text(&text[..at]), &text[at..]),
            None => (Piece::Text(text), ""),
        };
        text = rest;
        Some(piece)
    })
}

/// What follows a `$`, and the text after it.
fn reference(text: &str, syntax: Syntax) -> Option<(Piece<'_>, &str)> {
    if text.starts_with("${") || (syntax == Syntax::Credential && text.starts_with(['$', '!'])) {
        return Some((Piece::Text(&text[..1]), &text[1..]));
    }
    let Some(braced) = text.strip_prefix('{') else {
        let (name, rest) = text.split_at(name_length(text));
        let expands = syntax == Syntax::Credential && !name.is_empty();
        return expands.then_some((Piece::Variable { name, default: None }, rest));
    };
    let (inside, rest) = braced.split_once('}')?;
    if let Some(name) = inside.strip_prefix("secret:") {
        return Some((Piece::Secret(name), rest));
    }
    let inside = inside.strip_prefix("env:").unwrap_or(inside);
    let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
    (!name.is_empty() && name_length(name) == name.len()).then_some((Piece::Variable { name, default }, rest))
}

fn name_length(text: &str) -> usize {
    let is_part = |(at, c): &(usize, u8)| c.is_ascii_alphabetic() || *c == b'_' || (*at > 0 && c.is_ascii_digit());
    text.bytes().enumerate().take_while(is_part).count()
}
