//! Files and images that come with a message. A file's text is saved as a source, and a long one stays out of the prompt.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use readback_chat::Block;
use readback_documents::File;
use readback_types::{Error, ErrorCode, Image, Result, Source, SourceId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Workbench;
use crate::workbench::blocking;

const MOST_ATTACHMENTS: usize = 200;
const IMAGE_LIMIT_MIB: usize = 32;
/// The longest text that the model gets whole, and how much it gets of a longer one.
const WHOLE_BYTES: usize = 20_000;
const START_BYTES: usize = 1000;
/// Once a message's files have taken this much of the prompt, the rest count as long.
const MESSAGE_BYTES: usize = 60_000;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(untagged)]
pub enum AttachmentInput {
    Path {
        path: PathBuf,
    },
    /// Something pasted. `data` is base64.
    Pasted {
        name: String,
        data: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Attachment {
    File {
        name: String,
        source: SourceId,
        bytes: usize,
        /// The model got all of the text, and not only its start.
        whole: bool,
        /// What the model got.
        shown: String,
    },
    Image {
        name: String,
        image: Image,
        /// It brings the file, for `extract` and `classify` to read.
        #[serde(default)]
        source: Option<SourceId>,
    },
}

impl Attachment {
    pub fn name(&self) -> &str {
        let (Self::File { name, .. } | Self::Image { name, .. }) = self;
        name
    }

    pub(super) fn source(&self) -> Option<SourceId> {
        match self {
            Self::File { source, .. } => Some(*source),
            Self::Image { source, .. } => *source,
        }
    }

    pub(super) fn abridge(&mut self) {
        match self {
            Self::File { shown, .. } => shown.clear(),
            Self::Image { image, .. } => image.data.clear(),
        }
    }

    pub(super) fn into_blocks(self) -> Vec<Block> {
        match self {
            Self::File { name, source, bytes, whole, shown } => {
                let rest = match whole {
                    true => String::new(),
                    false => format!("\n[… That is the start of {bytes} bytes. Use read_source, extract or a script.]"),
                };
                let text = format!("<attachment name={name:?} source=\"{source}\">\n{shown}{rest}\n</attachment>");
                vec![Block::Text { text }]
            }
            Self::Image { name, image, source } => {
                let source = source.map(|source| format!(" ({source}, for extract)")).unwrap_or_default();
                vec![Block::Text { text: format!("Image {name:?}{source}:") }, Block::Image(image)]
            }
        }
    }
}

pub(super) async fn fitted(image: Image) -> Result<Image> {
    blocking(move || Ok(readback_chat::fit_image(image))).await
}

impl Workbench {
    /// Each attachment, with its source to save. Nothing is saved yet.
    pub(super) async fn read_attachments(&self, inputs: Vec<AttachmentInput>) -> Result<Vec<(Attachment, Source)>> {
        if inputs.len() > MOST_ATTACHMENTS {
            let message = format!("A message takes up to {MOST_ATTACHMENTS} attachments. Use a workspace folder.");
            return Err(Error::new(ErrorCode::Limit, message));
        }
        let (mut attachments, mut room) = (Vec::new(), MESSAGE_BYTES);
        for input in inputs {
            let file = match input {
                AttachmentInput::Path { path } => {
                    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
                    File { name, ..File::open(&path).await? }
                }
                AttachmentInput::Pasted { name, data } => {
                    let bytes = BASE64_STANDARD.decode(data);
                    File::new(&name, bytes.map_err(|cause| Error::invalid(format!("{name} is not base64: {cause}")))?)?
                }
            };
            let name = file.name.clone();
            if let Some(mime_type) = Image::type_of(&file.bytes) {
                if file.bytes.len() > IMAGE_LIMIT_MIB << 20 {
                    let message = format!("{name} is over the limit of {IMAGE_LIMIT_MIB} MiB an image. Scale it down.");
                    return Err(Error::new(ErrorCode::Limit, message));
                }
                let image = Image { data: BASE64_STANDARD.encode(&*file.bytes), mime_type: mime_type.into() };
                let source = Source::bringing(format!("[The picture {name}]"), file.name, file.bytes);
                let image = Attachment::Image { name, image: fitted(image).await?, source: Some(source.id) };
                attachments.push((image, source));
                continue;
            }
            let source = self.files.source(file).await?;
            let text = source.text_with_gaps();
            let end = if text.len() <= WHOLE_BYTES.min(room) { text.len() } else { START_BYTES.min(room) };
            let shown = text[..text.floor_char_boundary(end)].to_owned();
            room -= shown.len();
            let whole = shown.len() == text.len();
            attachments.push((Attachment::File { name, source: source.id, bytes: text.len(), whole, shown }, source));
        }
        Ok(attachments)
    }
}
