//! Reads a worker's call as a [`Request`].

use readback_types::{Error, Image, ModelRef, Result, SourceId};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::frame::Kind;
use crate::{Input, Request};

/// What the prelude's `readers.js` sends beside the input's text.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ReaderCall {
    source: Option<SourceId>,
    /// The body is a file in base64.
    file: Option<FileHead>,
    is_json: bool,
    fields: Value,
    options: Value,
    model: Option<ModelRef>,
    questions: Value,
    images: Vec<Image>,
    fresh: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileHead {
    uri: Option<String>,
    mime_type: Option<String>,
}

pub fn decode(kind: Kind, head: String, body: String) -> Result<Request> {
    let invalid = |cause| Error::invalid(format!("The call's arguments cannot be read: {cause}."));
    Ok(match kind {
        Kind::Tool => Request::Tool { name: head, arguments: RawValue::from_string(body).map_err(invalid)? },
        Kind::ReadSource => Request::ReadSource { source: head },
        Kind::Load => Request::Load { key: head },
        Kind::Lookup => Request::Lookup { function: head, arguments: serde_json::from_str(&body).map_err(invalid)? },
        _ => {
            let ReaderCall { source, file, is_json, fields, options, model, questions, images, fresh } =
                serde_json::from_str(&head).map_err(invalid)?;
            let input = match file {
                Some(FileHead { uri, mime_type }) => Input::File { base64: body, uri, mime_type },
                None => source.map_or(Input::Text(body), Input::Source),
            };
            match kind {
                Kind::Extract => Request::Extract { input, fields, options },
                _ => Request::Classify { model, state: input, state_is_json: is_json, questions, images, fresh },
            }
        }
    })
}
