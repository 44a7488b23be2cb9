//! An e-mail's main headers, its body, and what is attached.

mod mime;
mod outlook;

pub use mime::{has_headers, is_message, read};
pub use outlook::{is_outlook, read_outlook};

use crate::builder::Builder;
use crate::enclosed::Parts;

/// What every kind of message gives, before its body.
struct Headers {
    from: Option<String>,
    to: Option<String>,
    cc: Option<String>,
    subject: Option<String>,
    date: Option<String>,
}

impl From<Headers> for Parts {
    fn from(Headers { from, to, cc, subject, date }: Headers) -> Self {
        let mut out = Builder::default();
        for (name, value) in [("From", from), ("To", to), ("Cc", cc), ("Subject", subject), ("Date", date)] {
            let value = Vec::from_iter(value.iter().flat_map(|value| value.split_whitespace())).join(" ");
            if !value.is_empty() {
                out.end_line();
                out.push(&format!("{name}: {value}"));
            }
        }
        out.into()
    }
}

fn person(name: Option<&str>, address: Option<&str>) -> String {
    match (name, address) {
        (Some(name), Some(address)) if name != address => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    }
}

fn plain_body(text: &str) -> Parts {
    let mut body = Builder::default();
    body.push(text.replace("\r\n", "\n").trim_start_matches('\n').trim_end());
    body.into()
}

/// Of two forms of one body, the rich one is what its reader saw, unless it is only a frame around a picture.
fn fuller(plain: Parts, rich: Parts) -> Parts {
    let words = |parts: &Parts| parts.body.text.split_whitespace().filter(|word| !word.contains("://")).count();
    if words(&rich) * 8 < words(&plain) || words(&rich) == 0 { Parts { body: plain.body, ..rich } } else { rich }
}

fn add_body(mail: &mut Parts, part: Parts) {
    if !part.body.text.is_empty() {
        mail.body.end_paragraph();
    }
    mail.body.append(part.body);
    mail.enclosed.extend(part.enclosed);
}
