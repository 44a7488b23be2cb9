//! An e-mail's main headers, its body, and the text of what is attached.

use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};
use readback_types::Result;

use crate::{File, Format, decode, html, pdf, unreadable};

const MAX_DEPTH: usize = 100;

enum Section {
    Text(String),
    Pdf { name: String, bytes: Vec<u8> },
}

pub fn text(name: &str, bytes: Vec<u8>) -> Result<String> {
    let mut texts = Vec::new();
    for section in parse_on_deep_stack(name, bytes)? {
        texts.push(match section {
            Section::Text(text) => text,
            // The rest of the mail is still worth reading, so the cause takes the attachment's place.
            Section::Pdf { name, bytes } => {
                let read = crate::File::new(name, bytes).and_then(|file| pdf::read(&file, &crate::ocr::Ocr::none()));
                read.map_or_else(|error| format!("[{}]", error.message), |document| document.text.to_string())
            }
        });
    }
    let texts: Vec<_> = texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
    Ok(texts.join("\n\n").replace("\r\n", "\n"))
}

/// The library frees a message by recursion, so the stack must fit as many levels as the bytes could hold.
fn parse_on_deep_stack(name: &str, bytes: Vec<u8>) -> Result<Vec<Section>> {
    let thread = std::thread::Builder::new().stack_size((2 << 20) + 32 * bytes.len());
    std::thread::scope(|scope| {
        let parsing = thread.spawn_scoped(scope, || parse(name, bytes)).map_err(|cause| unreadable(name, cause))?;
        parsing.join().map_err(|_| unreadable(name, "the message is damaged. Save it again."))?
    })
}

fn parse(name: &str, mut bytes: Vec<u8>) -> Result<Vec<Section>> {
    // A mail declares its own encodings, unless an editor has saved it again.
    if encoding_rs::Encoding::for_bom(&bytes).is_some() || !bytes.contains(&b'\n') {
        bytes = decode(name, &bytes)?.into_bytes();
    }
    let message = MessageParser::new().parse(bytes.trim_ascii_start());
    let message = message.filter(|message| !headers(message).is_empty() || message.content_type().is_some());
    let not_mail = "it has no e-mail headers. Save the message again as .eml, or rename the file to .txt.";
    let mut sections = Vec::new();
    collect(name, &message.ok_or_else(|| unreadable(name, not_mail))?, 0, &mut sections)?;
    Ok(sections)
}

fn collect(name: &str, message: &Message, depth: usize, sections: &mut Vec<Section>) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(unreadable(
            name,
            format!("it holds messages within messages over {MAX_DEPTH} deep. Save the inner one."),
        ));
    }
    sections.push(Section::Text(headers(message)));
    for part in message.text_bodies() {
        sections.extend(part_text(part).map(Section::Text));
    }
    // Where the plain alternative is left blank, the HTML one holds the message.
    if message.text_bodies().all(|part| part.contents().trim_ascii().is_empty()) {
        for part in message.html_bodies() {
            sections.extend(part_text(part).map(Section::Text));
        }
    }
    for part in message.attachments() {
        let label = part.attachment_name().unwrap_or("unnamed");
        let content = match (&part.body, Format::of(&File::new(label, part.contents().to_vec())?)) {
            (PartType::Message(_), _) => None,
            (_, Format::Pdf) => Some(Section::Pdf { name: label.to_owned(), bytes: part.contents().to_vec() }),
            // Logos and signatures that the body refers to.
            (_, Format::Image) if part.content_id().is_some() => continue,
            _ => part_text(part).map(Section::Text),
        };
        sections.push(Section::Text(format!("Attachment: {label}")));
        sections.extend(content);
        if let Some(forwarded) = part.message() {
            collect(name, forwarded, depth + 1, sections)?;
        }
    }
    Ok(())
}

fn part_text(part: &MessagePart) -> Option<String> {
    match &part.body {
        PartType::Text(text) => Some(text.to_string()),
        PartType::Html(markup) => Some(html::text(markup)),
        _ => None,
    }
}

fn headers(message: &Message) -> String {
    let headers = [
        ("From", message.from().map(addresses)),
        ("To", message.to().map(addresses)),
        ("Cc", message.cc().map(addresses)),
        ("Subject", message.subject().map(str::to_owned)),
        ("Date", message.header_raw("Date").map(str::to_owned)),
    ];
    let line = |(name, value): (&str, Option<String>)| {
        Some(format!("{name}: {}\n", value?.split_whitespace().collect::<Vec<_>>().join(" ")))
    };
    headers.into_iter().filter_map(line).collect()
}

fn addresses(list: &Address) -> String {
    let written = list.iter().map(|person| match (person.name(), person.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    });
    written.collect::<Vec<_>>().join(", ")
}
