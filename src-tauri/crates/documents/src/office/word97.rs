//! A `.doc` whose body runs on through its notes, headers and text boxes, with hidden and deleted text struck out.
//!
//! The offsets are those of [MS-DOC].

use std::io::{Cursor, Read, Write};

use cfb::CompoundFile;

use crate::enclosed::Parts;

const STREAM: &str = "WordDocument";
const FLAGS: usize = 0x0A;
/// The lengths of the body, footnotes, headers, macros, comments, endnotes, text boxes and headers' text boxes.
const STORIES: usize = 0x4C;
/// The lengths of the lists of footnotes and endnotes.
const NOTE_LISTS: [usize; 2] = [0xAE, 0x20E];
/// Where the table stream lists the pages of character formatting.
const FORMATTING: usize = 0xFA;
const PAGE: usize = 512;

const DELETED: u16 = 0x0800;
const HIDDEN: u16 = 0x083C;
const STRUCK: u16 = 0x0837;
const POSITION: u16 = 0x2A48;
const ITALIC: u16 = 0x0836;
/// A switch's value for "not as the style has it".
const OPPOSITE: u8 = 0x81;

/// `None` leaves it to the library to say what is wrong with the file.
pub fn as_seen(bytes: &[u8], parts: &mut Parts) -> Option<Vec<u8>> {
    let mut file = CompoundFile::open(Cursor::new(bytes.to_vec())).ok()?;
    let mut stream = |name| {
        let mut bytes = Vec::new();
        file.open_stream(name).ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let mut word = stream(STREAM)?;
    let table = stream(if number(&word, FLAGS)? & 0x200 == 0 { "0Table" } else { "1Table" })?;

    let list = table.get(number(&word, FORMATTING)?..)?.get(..number(&word, FORMATTING + 4)?)?;
    for at in ((list.len() / 8 + 1) * 4..list.len()).step_by(4) {
        let page = (number(list, at)? & 0x3F_FFFF) * PAGE;
        restyle(word.get_mut(page..page + PAGE)?);
    }

    // Comments are no part of the text, so what lies beyond them is read only where there are none.
    let lengths = Vec::from_iter((0..8).map_while(|story| number(&word, STORIES + 4 * story)));
    let stories = if *lengths.get(4)? == 0 { lengths.len() } else { 3 };
    if stories == 3 && lengths.iter().skip(6).any(|&length| length > 0) {
        parts.body.gap("the text boxes", "they are not read in a .doc that has comments. Save it as .docx.");
    }
    let body = u32::try_from(lengths[..stories].iter().sum::<usize>()).ok()?;
    word[STORIES..][..4 * stories].fill(0);
    word[STORIES..][..4].copy_from_slice(&body.to_le_bytes());
    for list in &NOTE_LISTS[..if stories == 3 { 1 } else { 2 }] {
        word.get_mut(*list..list + 4)?.fill(0);
    }
    file.open_stream(STREAM).and_then(|mut stream| stream.write_all(&word).and_then(|()| stream.flush())).ok()?;
    Some(file.into_inner().into_inner())
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// A page ends with its count of runs. Each run points to a list of settings: a code, and a value whose size the code gives.
fn restyle(page: &mut [u8]) -> Option<()> {
    let runs = usize::from(page[PAGE - 1]);
    for start in page.get((runs + 1) * 4..)?.get(..runs)?.to_vec().into_iter().filter(|&start| start > 0) {
        let (length, rest) = page[usize::from(start) * 2..].split_first_mut()?;
        let (mut settings, mut is_unseen) = (rest.get_mut(..usize::from(*length))?, false);
        while let [low, high, value, ..] = settings {
            let code = u16::from_le_bytes([*low, *high]);
            if matches!(code, DELETED | HIDDEN) && *value & 1 == 1 || code == STRUCK && is_unseen {
                ([*low, *high], *value, is_unseen) = (STRUCK.to_le_bytes(), 1, true);
            }
            if (code, *value) == (POSITION, 1) {
                // The library knows no raised text, so it is given the nearest thing that it does know.
                ([*low, *high], *value) = (ITALIC.to_le_bytes(), OPPOSITE);
            }
            let size = [1, 1, 2, 4, 2, 2, usize::from(*value) + 1, 3][usize::from(code >> 13)];
            settings = settings.get_mut(2 + size..)?;
        }
    }
    Some(())
}
