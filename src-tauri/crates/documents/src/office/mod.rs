//! Word, Excel, PowerPoint, OpenDocument and RTF, through `anydoc`.
//!
//! The library keeps hidden text, drops headers and footers, and turns a tab into a space. So each format's module
//! first rewrites the file to hold just what its reader sees.

mod blocks;
mod cell_styles;
mod excel97;
mod open_document;
mod package;
mod rtf;
mod slides;
mod word;
mod word97;
mod workbook;

use anydoc::model::Document;
use anydoc::{ConvertError, Format};
use readback_types::Result;
pub use rtf::html_within;

use self::package::Package;
use crate::enclosed::Parts;
use crate::{File, Sheet, unreadable};

pub const RTF: &str = "{\\rtf";
/// Starts the older binary formats, and a newer file that is locked.
pub const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const ZIP: &[u8] = b"PK\x03\x04";

type Converted<T> = std::result::Result<T, ConvertError>;

pub fn has_signature(bytes: &[u8]) -> bool {
    [RTF.as_bytes(), COMPOUND, ZIP].iter().any(|signature| bytes.starts_with(signature))
}

pub fn read(file: &File) -> Result<Parts> {
    let (model, mut parts) = open(file)?;
    parts.body.append(blocks::written(&model));
    for asset in model.assets {
        parts.enclose(package::file_name(&asset.origin_part), asset.bytes, false);
    }
    Ok(parts)
}

pub fn sheets(file: &File) -> Result<Vec<Sheet>> {
    let marked = Package::open(&file.bytes).and_then(|mut package| workbook::with_breaks_marked(&mut package));
    let marked = marked.ok().flatten().map(|bytes| File { name: file.name.clone(), bytes: bytes.into() });
    let mut sheets = blocks::sheets(&open(marked.as_ref().unwrap_or(file))?.0);
    for cell in sheets.iter_mut().flat_map(|sheet| &mut sheet.rows).flatten() {
        *cell = Vec::from_iter(cell.split(workbook::LINE_BREAK).map(str::trim_end)).join("\n");
    }
    Ok(sheets)
}

fn open(file: &File) -> Result<(Document, Parts)> {
    convert(file).map_err(|error| {
        let cause = match error {
            ConvertError::Encrypted => "it is locked with a password. Open it and save a copy without one.".into(),
            ConvertError::ResourceLimit { detail, .. } => {
                format!("it is too large when unpacked ({detail}). Split it into parts.")
            }
            ConvertError::Unsupported(cause) => cause,
            _ => "it is damaged, or is not the kind of file that its name says. Open it and save it again.".into(),
        };
        unreadable(&file.name, cause)
    })
}

fn convert(file: &File) -> Converted<(Document, Parts)> {
    let bytes = &file.bytes[..];
    let mut package = bytes.starts_with(ZIP).then(|| Package::open(bytes)).transpose()?;
    let format = Format::from_bytes(bytes).filter(|format| *format != Format::Pdf);
    let mut parts = Parts::default();
    let model = match (format, &mut package) {
        (Some(Format::Docx), Some(package)) => anydoc::to_document(&word::as_seen(package, &mut parts)?, format)?,
        (Some(Format::Odt | Format::Ods | Format::Odp), Some(package)) => {
            anydoc::to_document(&open_document::as_seen(package)?, format)?
        }
        (Some(Format::Excel), Some(package)) => workbook::read(package, &mut parts)?,
        (Some(Format::Pptx), Some(package)) => anydoc::to_document(&slides::as_seen(package)?, format)?,
        (Some(Format::Rtf), _) => anydoc::to_document(&rtf::as_seen(bytes), format)?,
        (Some(Format::Doc), _) => {
            anydoc::to_document(word97::as_seen(bytes, &mut parts).as_deref().unwrap_or(bytes), format)?
        }
        (Some(Format::Excel), None) => {
            excel97::add_pictures(bytes, &mut parts);
            anydoc::to_document(bytes, format)?
        }
        (Some(_), _) => anydoc::to_document(bytes, format)?,
        (None, Some(_)) if matches!(&*file.extension(), "pages" | "numbers" | "key") => {
            return Err(ConvertError::Unsupported("Apple's own formats are not supported. Export it as a PDF.".into()));
        }
        (None, Some(_)) if Format::from_extension(&file.extension()).is_none() => {
            return Err(ConvertError::Unsupported("it is a ZIP archive. Unpack it first.".into()));
        }
        // The library then tells a locked file from a damaged one.
        (None, _) => anydoc::to_document(bytes, Format::Docx)?,
    };
    Ok((model, parts))
}
