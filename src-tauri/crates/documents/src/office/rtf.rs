//! RTF with its headers and footers in its body, its tabs kept, and no hidden text. Also the HTML that Outlook wraps in RTF.

use crate::flow::raised;
use crate::paint::{self, Colour, SMALLEST_TYPE, WHITE};

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Open,
    Close,
    /// A control word and its number.
    Word(&'a [u8], Option<i32>),
    /// One byte of text, however it is written.
    Byte(u8),
}

/// Each token, with the bytes that it is written in.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = (Token<'_>, &[u8])> {
    std::iter::from_fn(move || {
        let run = |from: usize, test: fn(&u8) -> bool| from + rest[from..].iter().take_while(|byte| test(byte)).count();
        let (token, length) = match *rest {
            [] => return None,
            [b'{', ..] => (Token::Open, 1),
            [b'}', ..] => (Token::Close, 1),
            [b'\r' | b'\n', ..] => (Token::Word(b"", None), 1),
            [b'\\', b'\'', _, _, ..] => {
                let byte = str::from_utf8(&rest[2..4]).ok().and_then(|hex| u8::from_str_radix(hex, 16).ok());
                (Token::Byte(byte.unwrap_or(b'?')), 4)
            }
            [b'\\', escaped @ (b'\\' | b'{' | b'}'), ..] => (Token::Byte(escaped), 2),
            [b'\\', b'a'..=b'z' | b'A'..=b'Z', ..] => {
                let name = run(1, u8::is_ascii_alphabetic);
                let end = run(name + usize::from(matches!(rest[name..], [b'-', b'0'..=b'9', ..])), u8::is_ascii_digit);
                let number = str::from_utf8(&rest[name..end]).ok().and_then(|digits| digits.parse().ok());
                let data = if &rest[1..name] == b"bin" { number.unwrap_or(0i32).max(0) as usize } else { 0 };
                (Token::Word(&rest[1..name], number), end + usize::from(rest.get(end) == Some(&b' ')) + data)
            }
            [b'\\', _, ..] => (Token::Word(&rest[1..2], None), 2),
            [byte, ..] => (Token::Byte(byte), 1),
        };
        let written;
        (written, rest) = rest.split_at(length.min(rest.len()));
        Some((token, written))
    })
}

fn text_of(rtf: &[u8]) -> impl Iterator<Item = Token<'_>> {
    tokens(rtf).map(|(token, _)| token).filter(|token| matches!(token, Token::Byte(_)))
}

#[derive(Clone, Copy, Default)]
struct Group {
    is_hidden: bool,
    is_deleted: bool,
    is_raised: bool,
    is_footer: bool,
    is_picture: bool,
    is_margin: bool,
    is_tiny: bool,
    /// Its type has the colour of blank paper.
    is_white: bool,
    is_marked: bool,
    /// Its paragraph is shaded, or is in a table that may be.
    is_shaded: bool,
}

/// The colour table. The automatic colour is `None`.
fn colours(rtf: &[u8]) -> Vec<Option<Colour>> {
    let table = tokens(rtf).map(|(token, _)| token).skip_while(|token| *token != Token::Word(b"colortbl", None));
    let (mut colours, mut colour) = (Vec::new(), None);
    for token in table.take_while(|token| *token != Token::Close) {
        match token {
            Token::Word(name, Some(level)) => {
                if let Some(at) = [&b"red"[..], b"green", b"blue"].iter().position(|light| *light == name) {
                    colour.get_or_insert(WHITE)[at] = level as f32 / 255.0;
                }
            }
            Token::Byte(b';') => colours.push(colour.take()),
            _ => {}
        }
    }
    colours
}

pub fn as_seen(rtf: &[u8]) -> Vec<u8> {
    let (mut body, mut footers) = (Vec::with_capacity(rtf.len()), Vec::<Vec<u8>>::new());
    let (mut group, mut outer) = (Group::default(), Vec::new());
    let colours = colours(rtf);
    let is_white = |index: i32| paint::blends_in(colours.get(index as usize).copied().flatten(), Some(WHITE));
    // A shape or a background may lie behind any text.
    let is_painted = tokens(rtf).any(|(token, _)| matches!(token, Token::Word(b"shp" | b"do" | b"background", _)));
    for (token, written) in tokens(rtf) {
        let out = footers.last_mut().filter(|_| group.is_footer).unwrap_or(&mut body);
        // A picture in a margin is a letterhead's.
        let is_unseen = group.is_hidden || group.is_deleted || group.is_margin && group.is_picture;
        let blends_in = group.is_white && !group.is_marked && !group.is_shaded && !is_painted;
        match token {
            Token::Open => outer.push(group),
            Token::Close if outer.len() == 1 => {
                footers.dedup_by(|a, b| text_of(a).eq(text_of(b)));
                body.extend([br"\par ", &footers.concat()[..], written].concat());
                break;
            }
            Token::Close => group = outer.pop().unwrap_or_default(),
            Token::Word(b"v", number) => group.is_hidden = number != Some(0),
            Token::Word(b"deleted", number) => group.is_deleted = number != Some(0),
            Token::Word(word @ (b"super" | b"sub" | b"nosupersub"), _) => group.is_raised = word == b"super",
            Token::Word(b"plain", _) => {
                let Group { is_footer, is_picture, is_margin, is_shaded, .. } = group;
                group = Group { is_footer, is_picture, is_margin, is_shaded, ..Group::default() };
            }
            Token::Word(b"fs", Some(halves)) => group.is_tiny = halves > 0 && f64::from(halves) / 2.0 < SMALLEST_TYPE,
            Token::Word(b"cf", Some(index)) => group.is_white = is_white(index),
            Token::Word(b"highlight" | b"cb" | b"chcbpat" | b"chshdng", Some(1..)) => group.is_marked = true,
            Token::Word(b"cbpat" | b"shading", Some(1..)) | Token::Word(b"intbl", _) => group.is_shaded = true,
            Token::Word(b"pard", _) => group.is_shaded = false,
            // What follows is not type, and must stay whole.
            Token::Word(b"*", _) => (group.is_tiny, group.is_white) = (false, false),
            Token::Word(b"pict", _) => (group.is_picture, group.is_raised) = (true, false),
            Token::Word(b"header" | b"headerr" | b"headerf", _) => {
                group.is_margin = true;
                continue;
            }
            Token::Word(b"footer" | b"footerr" | b"footerf", _) if !group.is_footer => {
                (group.is_margin, group.is_footer) = (true, true);
                body.push(b'}');
                footers.push(b"{".into());
                continue;
            }
            Token::Byte(_) | Token::Word(b"u", _) if is_unseen => continue,
            Token::Byte(_) | Token::Word(b"u", _) if (blends_in || group.is_tiny) && !group.is_picture => {
                out.extend(b"{ }");
                continue;
            }
            Token::Byte(digit @ b'0'..=b'9') if group.is_raised => {
                out.extend(format!("{{\\uc0\\u{} }}", raised(digit.into()) as u32).bytes());
                continue;
            }
            Token::Word(b"tab", _) => {
                out.extend(b"{  }");
                continue;
            }
            _ => {}
        }
        out.extend(written);
    }
    body
}

/// The page that an RTF body was made from ([MS-OXRTFEX]).
pub fn html_within(rtf: &[u8]) -> Option<String> {
    tokens(rtf).take(100).find(|(token, _)| *token == Token::Word(b"fromhtml", Some(1)))?;
    let (mut html, mut bytes, mut encoding) = (String::new(), Vec::new(), encoding_rs::WINDOWS_1252);
    // Whether this group is no part of the page, and whether this stretch of it is only for RTF readers.
    let ((mut is_other, mut is_rtf_only), mut outer) = ((false, false), Vec::new());
    let (mut stand_in_length, mut to_skip) = (1, 0);
    for (token, _) in tokens(rtf) {
        match token {
            Token::Open => outer.push((is_other, is_rtf_only)),
            Token::Close => (is_other, is_rtf_only) = outer.pop().unwrap_or_default(),
            Token::Word(b"*" | b"fonttbl" | b"colortbl" | b"stylesheet", _) => is_other = true,
            Token::Word(b"htmltag", _) => (is_other, is_rtf_only) = (false, false),
            Token::Word(b"htmlrtf", number) => is_rtf_only = number != Some(0),
            Token::Word(b"ansicpg", Some(page)) => encoding = codepage::to_encoding(page as u16).unwrap_or(encoding),
            Token::Word(b"uc", Some(length)) => stand_in_length = length,
            _ if is_other || is_rtf_only => {}
            Token::Byte(_) if to_skip > 0 => to_skip -= 1,
            Token::Byte(byte) => bytes.push(byte),
            Token::Word(b"par" | b"line", _) => bytes.push(b'\n'),
            Token::Word(b"tab", _) => bytes.push(b'\t'),
            Token::Word(b"u", Some(unit)) => {
                html += &encoding.decode(&std::mem::take(&mut bytes)).0;
                html.extend(char::from_u32(u32::from(unit as u16)));
                to_skip = stand_in_length;
            }
            Token::Word(b"~", _) => bytes.extend(b"&nbsp;"),
            Token::Word(
                name @ (b"lquote" | b"rquote" | b"ldblquote" | b"rdblquote" | b"bullet" | b"endash" | b"emdash"),
                _,
            ) => {
                bytes.extend(match name {
                    b"lquote" | b"rquote" => &b"'"[..],
                    b"ldblquote" | b"rdblquote" => b"\"",
                    b"bullet" => b"&bull;",
                    b"endash" => b"&ndash;",
                    _ => b"&mdash;",
                });
            }
            Token::Word(..) => {}
        }
    }
    Some(html + &encoding.decode(&bytes).0)
}
