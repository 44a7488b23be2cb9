//! The files in a tool's result.

use std::fmt::Write;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use readback_types::{Error, Result, Source, SourceId};

/// A `resource` or `image` block's file.
#[derive(Debug)]
pub(crate) struct Blob {
    pub name: String,
    pub base64: String,
}

impl Blob {
    /// Its name is the end of its address, or else is made up from its media type.
    pub fn new(base64: String, uri: Option<&str>, mime_type: Option<&str>) -> Self {
        let last = uri.and_then(|uri| uri.split(['?', '#']).next()?.rsplit('/').next());
        let name = match last.filter(|name| name.contains('.')) {
            Some(name) => percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned(),
            None => {
                let essence = mime_type.and_then(|kind| kind.split(';').next()).unwrap_or_default();
                let extensions = mime_guess::get_mime_extensions_str(essence.trim()).unwrap_or_default();
                let usual = extensions.iter().find(|end| essence.ends_with(*end) || **end == "txt");
                usual.or(extensions.first()).map_or("file".into(), |extension| format!("file.{extension}"))
            }
        };
        Self { name: name.replace(char::is_control, " "), base64 }
    }

    pub fn source(&self) -> Result<Source> {
        Ok(Source::bringing(note(std::slice::from_ref(self)), self.name.clone(), Arc::new(self.bytes()?)))
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let bytes = match self.base64.contains(char::is_whitespace) {
            true => BASE64_STANDARD.decode(String::from_iter(self.base64.split_whitespace())),
            false => BASE64_STANDARD.decode(&self.base64),
        };
        bytes.map_err(|cause| Error::invalid(format!("{} is not in base64: {cause}", self.name)))
    }
}

/// The source of a result with these parts. A lone file is known by its bytes, as it is in a folder.
pub(super) fn source_of(text: String, blobs: &[Blob]) -> Source {
    let brought = match blobs {
        [] => return Source::new(text),
        [only] if text.trim().is_empty() => only.source(),
        _ => as_one_message(&text, blobs).map(|message| {
            let text = if text.trim().is_empty() { note(blobs) } else { text.clone() };
            Source::bringing(text, "result.eml".into(), Arc::new(message.into_bytes()))
        }),
    };
    // The call has had its effect, so a damaged block must not fail it.
    brought.unwrap_or_else(|_| Source::new(text))
}

fn note(blobs: &[Blob]) -> String {
    let names = Vec::from_iter(blobs.iter().map(|blob| blob.name.as_str())).join(", ");
    format!("[The result holds {names}, which extract and classify can read.]")
}

/// Text and files together are kept as a MIME message, and so read as a mail with attachments does.
fn as_one_message(text: &str, blobs: &[Blob]) -> Result<String> {
    let boundary = SourceId::of(text).to_string().replace(':', "-");
    let mut message = format!("Content-Type: multipart/mixed; boundary={boundary}\n\n");
    let _ = write!(message, "--{boundary}\nContent-Type: text/plain; charset=utf-8\n\n{text}\n");
    for blob in blobs {
        let name = percent_encoding::utf8_percent_encode(&blob.name, percent_encoding::NON_ALPHANUMERIC);
        let _ = write!(
            message,
            "--{boundary}\nContent-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\
             Content-Disposition: attachment; filename*=utf-8''{name}\n\n{}\n",
            BASE64_STANDARD.encode(blob.bytes()?)
        );
    }
    Ok(format!("{message}--{boundary}--\n"))
}

/// The file that a call's arguments name, such as the `path` of a tool that gives a file's text.
pub(super) fn file_named_in(arguments: &str) -> Option<String> {
    if !arguments.contains('.') {
        return None;
    }
    let arguments: serde_json::Map<String, serde_json::Value> = serde_json::from_str(arguments).ok()?;
    let mut names = arguments.values().filter_map(serde_json::Value::as_str);
    names.find(|name| !name.contains("://") && readback_documents::Format::is_markup_name(name)).map(str::to_owned)
}
