//! `read` and `ls`. Neither cuts its result unless asked to, since a script would miss the rest unawares.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use readback_documents::{File, FileReader, Format, blocking, decode};
use readback_types::{Error, Image, Result, Source};
use serde::Deserialize;
use serde_json::json;

use super::{Folder, ToolOutput};

#[derive(Deserialize)]
pub struct Read {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
    raw: Option<bool>,
}

#[derive(Deserialize)]
pub struct List {
    path: Option<String>,
    limit: Option<usize>,
}

pub async fn read(folder: Arc<Folder>, reader: &FileReader, request: Read) -> Result<ToolOutput> {
    let Read { path, offset, limit, raw } = request;
    let (name, full_path) = (path.clone(), folder.root().join(&path));
    let file = blocking(move || File::new(&path, folder.read(&path)?)).await?;
    if let Some(mime_type) = Image::type_of(&file.bytes) {
        let (data, note) = (BASE64_STANDARD.encode(&*file.bytes), format!("Read image file [{mime_type}]"));
        let image = Some(json!({"type": "image", "data": data, "mimeType": mime_type, "note": note}));
        return Ok(ToolOutput::File { source: Source::bringing(note, name, file.bytes), path: full_path, image });
    }
    // Data stays as written, so that a script can parse it and `edit` can match it.
    let source = match raw == Some(true) || Format::of(&file).is_data() {
        true => blocking(move || Ok(Source::bringing(decode(&name, &file.bytes)?, name, file.bytes))).await?,
        false => reader.source(file).await?,
    };
    if offset.is_none() && limit.is_none() {
        return Ok(ToolOutput::File { source, path: full_path, image: None });
    }
    let text = source.text_with_gaps();
    lines(&text, offset.unwrap_or(1).max(1), limit.unwrap_or(usize::MAX)).map(ToolOutput::Text)
}

fn lines(text: &str, first: usize, limit: usize) -> Result<String> {
    let total = text.lines().count();
    if first > total.max(1) {
        return Err(Error::invalid(format!("Offset {first} is past the end of the file, which has {total} lines.")));
    }
    let part: String = text.split_inclusive('\n').skip(first - 1).take(limit).collect();
    let next = first.saturating_add(limit);
    Ok(match (total + 1).saturating_sub(next) {
        0 => part,
        left => format!("{part}\n[{left} more lines in file. Use offset={next} to continue.]"),
    })
}

pub fn list(folder: &Folder, request: List) -> Result<String> {
    let mut names = folder.list(request.path.as_deref().unwrap_or("."))?;
    if names.is_empty() {
        return Ok("(empty directory)".to_owned());
    }
    names.sort_by_cached_key(|name| (name.trim_end_matches('/').to_lowercase(), name.clone()));
    let total = names.len();
    names.truncate(request.limit.unwrap_or(total).max(1));
    let listing = names.join("\n");
    Ok(match total - names.len() {
        0 => listing,
        left => format!("{listing}\n\n[{left} more entries. Leave out limit to see them all.]"),
    })
}
