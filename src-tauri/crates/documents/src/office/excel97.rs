//! The pictures in an `.xls`, which the library passes over. The records are those of [MS-XLS] and [MS-ODRAW].

use std::io::{Cursor, Read};

use cfb::CompoundFile;

use crate::enclosed::Parts;

const DRAWINGS: u16 = 0x00EB;
const CONTINUED: u16 = 0x003C;
const CONTAINERS: [u16; 2] = [0xF000, 0xF001];
const ENTRY: u16 = 0xF007;
const JPEG: u16 = 0xF01D;
const PNG: u16 = 0xF01E;

/// `None` where the file is damaged, which is for the library to say.
pub fn add_pictures(bytes: &[u8], parts: &mut Parts) -> Option<()> {
    let drawings = drawings(bytes)?;
    let mut rest = &drawings[..];
    while let [flags, _, low, high, a, b, c, d, ref body @ ..] = *rest {
        let (kind, length) = (u16::from_le_bytes([low, high]), u32::from_le_bytes([a, b, c, d]) as usize);
        if let JPEG | PNG = kind {
            // One or two ids and a tag come first.
            let picture = body.get(if flags & 0x10 == 0 { 17 } else { 33 }..length)?;
            parts.enclose(&format!("picture{}", parts.enclosed.len() + 1), picture.to_vec(), false);
        }
        let passed = match kind {
            _ if CONTAINERS.contains(&kind) => 0,
            // Its picture follows its name.
            ENTRY => 36 + usize::from(*body.get(33)?),
            _ => length,
        };
        rest = body.get(passed..)?;
    }
    Some(())
}

/// Joined from the records that they are cut into.
fn drawings(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut stream = Vec::new();
    CompoundFile::open(Cursor::new(bytes)).ok()?.open_stream("Workbook").ok()?.read_to_end(&mut stream).ok()?;
    let (mut rest, mut drawings) = (&stream[..], Vec::new());
    while let [low, high, a, b, ref after @ ..] = *rest {
        let body;
        (body, rest) = after.split_at_checked(u16::from_le_bytes([a, b]).into())?;
        match (u16::from_le_bytes([low, high]), drawings.is_empty()) {
            (DRAWINGS, _) | (CONTINUED, false) => drawings.extend(body),
            (_, false) => break,
            (_, true) => {}
        }
    }
    Some(drawings)
}
