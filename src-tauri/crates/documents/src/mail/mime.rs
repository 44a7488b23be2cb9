//! A message as it is sent, which is what an `.eml` file holds.

use std::borrow::Cow;

use mail_parser::parsers::MessageStream;
use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};
use readback_types::Result;

use super::{Headers, add_body, fuller, person, plain_body};
use crate::enclosed::Parts;
use crate::file::cause_of;
use crate::plain::{decode_declared, decode_markup};
use crate::{File, decode, html, unreadable};

const MAX_NESTING: usize = 50;

/// The names of the headers that a text starts with, in lower case.
fn header_names(start: &str) -> impl Iterator<Item = String> {
    let lines = start.lines().skip(usize::from(start.starts_with("From ")));
    let names = lines.filter(|line| !line.starts_with([' ', '\t'])).map_while(|line| Some(line.split_once(':')?.0));
    names.take_while(|name| name.bytes().all(|byte| byte.is_ascii_graphic())).map(str::to_ascii_lowercase)
}

pub fn has_headers(start: &str) -> bool {
    header_names(start.trim_start()).any(|name| matches!(&*name, "from" | "subject" | "content-type" | "received"))
}

/// Whether it has a header that only a mail program writes. A note may start with "From:" too.
pub fn is_message(start: &str) -> bool {
    let has = |names: &[&str]| header_names(start).any(|name| names.contains(&&*name));
    has(&["mime-version"])
        || has(&["from"]) && has(&["message-id", "return-path", "content-type", "content-transfer-encoding"])
}

pub fn read(file: &File) -> Result<Parts> {
    let File { name, bytes } = file;
    // A mail declares its own encodings, unless an editor has saved it again.
    let is_saved_again = encoding_rs::Encoding::for_bom(bytes).is_some() || !bytes.contains(&b'\n');
    let bytes = if is_saved_again { Cow::Owned(decode(name, bytes)?.into_bytes()) } else { Cow::Borrowed(&bytes[..]) };
    let not_mail =
        || unreadable(name, "it has no e-mail headers. Save the message again as .eml, or rename the file to .txt.");
    let message = MessageParser::new().parse(bytes.trim_ascii_start()).ok_or_else(not_mail)?;
    let mut mail = Parts::from(headers(name, &message));
    let is_mail = !mail.body.text.is_empty() || message.content_type().is_some();
    let body = Reader { name, message: &message }.part(0, 0);
    dismantle(message);
    add_body(&mut mail, body);
    is_mail.then_some(mail).ok_or_else(not_mail)
}

/// The library would free messages within messages by recursion.
fn dismantle(message: Message) {
    let mut parts = message.parts;
    while let Some(part) = parts.pop() {
        if let PartType::Message(inner) = part.body {
            parts.extend(inner.parts);
        }
    }
}

fn headers(name: &str, message: &Message) -> Headers {
    // Older programs write names in the body's encoding, and do not say so.
    let raw = message.parts.first().and_then(|part| message.raw_message.get(..part.offset_body as usize));
    let text = raw.and_then(|raw| {
        decode_declared(name, raw, message.parts.first().and_then(|part| attribute(part, "charset"))).ok()
    });
    let decoded = text.as_ref().filter(|_| raw.is_some_and(|raw| str::from_utf8(raw).is_err()));
    let decoded = decoded.and_then(|text| MessageParser::new().parse_headers(text.as_bytes()));
    let message = decoded.as_ref().unwrap_or(message);
    let people = |list: &Address| Vec::from_iter(list.iter().map(|one| person(one.name(), one.address()))).join(", ");
    Headers {
        from: message.from().map(people),
        to: message.to().map(people),
        cc: message.cc().map(people),
        subject: message.subject().map(str::to_owned),
        date: message.header_raw("Date").map(str::to_owned),
    }
}

fn attribute<'a>(part: &'a MessagePart, name: &str) -> Option<&'a str> {
    part.content_type()?.attribute(name)
}

/// Such as `("text", "plain")`.
fn media_type<'a>(part: &'a MessagePart) -> (&'a str, &'a str) {
    part.content_type().map_or(("text", "plain"), |kind| (kind.ctype(), kind.subtype().unwrap_or("plain")))
}

fn is_sent_as(part: &MessagePart, encoding: &str) -> bool {
    part.content_transfer_encoding().is_some_and(|name| name.eq_ignore_ascii_case(encoding))
}

struct Reader<'a> {
    name: &'a str,
    message: &'a Message<'a>,
}

impl Reader<'_> {
    fn part(&self, id: u32, nesting: usize) -> Parts {
        let mut out = Parts::default();
        let Some(part) = self.message.part(id) else { return out };
        let (kind, subtype) = media_type(part);
        let is_listed = part.content_disposition().is_some_and(|disposition| disposition.is_attachment());
        let is_body = id == 0 || !is_listed && part.attachment_name().is_none();
        match (&part.body, kind, subtype) {
            (PartType::Multipart(_), ..) if nesting == MAX_NESTING => {
                out.body.gap("a part of the message", format!("it is nested over {MAX_NESTING} deep."));
            }
            (PartType::Multipart(children), ..) => {
                let mut is_chosen = false;
                for &child in children.iter().filter(|&&child| child > id) {
                    let mut next = self.part(child, nesting + 1);
                    if subtype == "alternative" && !next.body.text.is_empty() {
                        // The richest form should come last, but some programs put it first.
                        let is_plain =
                            self.message.part(child).is_some_and(|part| media_type(part) == ("text", "plain"));
                        let earlier = Parts::from(std::mem::take(&mut out.body));
                        next = if is_plain && is_chosen { fuller(next, earlier) } else { fuller(earlier, next) };
                        is_chosen = true;
                    }
                    add_body(&mut out, next);
                }
            }
            (
                _,
                "application",
                "pkcs7-signature" | "x-pkcs7-signature" | "pgp-signature" | "pgp-keys" | "applefile",
            ) => {}
            (_, "application", "pgp-encrypted" | "pkcs7-mime" | "x-pkcs7-mime") => {
                out.body.gap(
                    "the message's body",
                    "it is encrypted or sealed. Open it in a mail program and print it to a PDF.",
                );
            }
            (_, "text", "x-amp-html" | "watch-html") => {}
            (_, "text" | "multipart", _) if is_body && (kind == "multipart" || matches!(subtype, "plain" | "html")) => {
                match self.body(part) {
                    Ok(body) => out = body,
                    Err(error) => out.body.gap("the message's body", cause_of(self.name, &error)),
                }
            }
            // A saved web page brings its style sheets, scripts and fonts.
            (_, "text" | "font" | "application", _)
                if part.content_location().is_some() && !is_listed && subtype != "html" && subtype != "pdf" => {}
            _ => {
                let is_referred_to = part.content_id().is_some() || part.content_location().is_some();
                let (name, bytes) = self.file(part);
                out.enclose(&name, bytes, is_listed || kind != "image" || !is_referred_to);
            }
        }
        if part.is_encoding_problem && is_sent_as(part, "base64") {
            out.body.gap("a part of the message", "it is damaged or cut short. Save the message again.");
        }
        out
    }

    fn body(&self, part: &MessagePart) -> Result<Parts> {
        let (bytes, charset) = (self.bytes(part), attribute(part, "charset"));
        if media_type(part).1 == "html" {
            return html::read(self.name, &decode_markup(self.name, &bytes, charset)?);
        }
        let text = match (charset, part.text_contents()) {
            // Mail's own encoding, which no browser has.
            (Some(charset), Some(text)) if charset.eq_ignore_ascii_case("utf-7") => text.to_owned(),
            _ => decode_declared(self.name, &bytes, charset)?,
        };
        let says = |name, value: &str| attribute(part, name).is_some_and(|said| said.eq_ignore_ascii_case(value));
        Ok(plain_body(&if says("format", "flowed") { unflowed(&text, says("delsp", "yes")) } else { text }))
    }

    /// Its name and bytes. Text is in UTF-8, since a file cannot declare its charset.
    fn file(&self, part: &MessagePart) -> (String, Vec<u8>) {
        let (kind, subtype) = media_type(part);
        let mut name = part.attachment_name().unwrap_or("unnamed").to_owned();
        if (kind == "message" || part.is_message()) && !name.ends_with(".eml") {
            name += ".eml";
        } else if !name.contains('.') && matches!(subtype, "csv" | "html" | "xml" | "json" | "svg+xml") {
            name = format!("{name}.{subtype}");
        }
        let mut bytes = self.bytes(part);
        if let Some(charset) =
            attribute(part, "charset").filter(|_| kind == "text" && !crate::format::has_signature(&bytes))
            && let Ok(text) = decode_declared(&name, &bytes, Some(charset))
        {
            bytes = text.into_bytes();
        }
        (name, bytes)
    }

    /// A part as it was before it was sent. The library's own text has trusted the declared charset.
    fn bytes(&self, part: &MessagePart) -> Vec<u8> {
        let raw = self.message.raw_message.get(part.offset_body as usize..part.offset_end as usize).unwrap_or_default();
        let mut stream = MessageStream::new(raw);
        let (end, bytes) = match &part.body {
            PartType::Binary(bytes) | PartType::InlineBinary(bytes) => return bytes.to_vec(),
            _ if is_sent_as(part, "base64") => stream.decode_base64_mime(b""),
            _ if is_sent_as(part, "quoted-printable") => stream.decode_quoted_printable_mime(b""),
            _ => return raw.to_vec(),
        };
        if end == usize::MAX { raw.to_vec() } else { bytes.into_owned() }
    }
}

/// Joins the lines that `format=flowed` has wrapped (RFC 3676).
fn unflowed(text: &str, drops_space: bool) -> String {
    let (mut joined, mut open_depth) = (String::with_capacity(text.len()), None);
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let (depth, words) = (line.len() - unquoted.len(), unquoted.strip_prefix(' ').unwrap_or(unquoted));
        if open_depth != Some(depth) {
            joined.push('\n');
            joined.extend((depth > 0).then(|| format!("{} ", &line[..depth])));
        }
        let is_wrapped = words.ends_with(' ') && words != "-- ";
        joined.push_str(if is_wrapped && drops_space { &words[..words.len() - 1] } else { words });
        open_depth = is_wrapped.then_some(depth);
    }
    joined
}
