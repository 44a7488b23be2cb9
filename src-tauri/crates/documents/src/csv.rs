//! A table of values that are parted by commas, semicolons, tabs or bars.

use std::collections::BTreeMap;

use ::csv::{ReaderBuilder, StringRecord};

use crate::builder::Builder;

use crate::table::{Slot, Table};

/// Of two that fit equally well the later wins, since commas also stand in figures and names.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_BYTES: usize = 64 << 10;

pub fn read(text: &str) -> Builder {
    let mut table = Table::default();
    for row in rows(text) {
        table.row(row.iter().enumerate().map(|(column, value)| Slot::of_value(column, value, false)).collect());
    }
    table.finish()
}

pub fn rows(text: &str) -> impl Iterator<Item = Vec<String>> + use<> {
    let (delimiter, text) = stated_delimiter(text).unwrap_or_else(|| (likeliest_delimiter(text), text));
    // Exports write ="007" to keep a spreadsheet from dropping the zeros.
    let plain = |value: &str| value.strip_prefix("=\"").and_then(|it| it.strip_suffix('"')).unwrap_or(value).to_owned();
    records(text, delimiter).map(move |record| record.iter().map(plain).collect())
}

/// Whether text with no name to go by is surely such a table: names over rows that each have as many values.
pub fn is_table(text: &str) -> bool {
    let delimiter = likeliest_delimiter(text);
    let is_name =
        |name: &str| name.starts_with(char::is_alphabetic) && name.len() < 50 && !name.contains([':', '=', '{']);
    let first_line = text.lines().next().unwrap_or_default();
    let rows = Vec::from_iter(records(sample(text), delimiter).take(20));
    let is_prose = first_line.contains(&format!("{} ", delimiter as char)) || first_line.ends_with('.');
    let is_even = |names: &StringRecord| names.len() > 1 && rows.iter().all(|row| row.len() == names.len());
    let has_header = rows.len() > 1 && is_even(&rows[0]) && rows[0].iter().all(is_name);
    stated_delimiter(text).is_some() || has_header && delimiter != b'\t' && !is_prose
}

/// Excel's first line `sep=;`.
fn stated_delimiter(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_once('\n')?;
    match line.trim_matches(['"', '\r']).as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => Some((*delimiter, rest)),
        _ => None,
    }
}

fn sample(text: &str) -> &str {
    &text[..text.floor_char_boundary(SAMPLE_BYTES)]
}

/// The one that makes the most cells in rows of one width.
fn likeliest_delimiter(text: &str) -> u8 {
    let sample = sample(text);
    let cells = |&delimiter: &u8| {
        let mut by_width = BTreeMap::<usize, usize>::new();
        for record in records(sample, delimiter).filter(|record| record.len() > 1) {
            *by_width.entry(record.len()).or_default() += record.len();
        }
        by_width.into_values().max().unwrap_or(0)
    };
    // Under a first line that has no comma, those that all stand between digits belong to figures.
    let is_in_figure = |three: &[u8]| three[1] != b',' || three[0].is_ascii_digit() && three[2].is_ascii_digit();
    let has_commas =
        sample.lines().next().is_some_and(|line| line.contains(',')) || !sample.as_bytes().windows(3).all(is_in_figure);
    DELIMITERS.into_iter().filter(|&delimiter| delimiter != b',' || has_commas).max_by_key(cells).unwrap_or(b',')
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> + use<> {
    // The library takes a quote for text unless it comes straight after the delimiter.
    let (mut is_quoted, mut is_opening, mut was_closed) = (false, true, false);
    let unpadded = Vec::from_iter(text.bytes().filter(|&byte| {
        if is_opening && byte == b' ' && delimiter != b' ' {
            return false;
        }
        let toggles = byte == b'"' && (is_quoted || is_opening || was_closed);
        is_quoted ^= toggles;
        was_closed = toggles && !is_quoted;
        is_opening = !is_quoted && (byte == delimiter || byte == b'\n');
        true
    }));
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    reader.from_reader(std::io::Cursor::new(unpadded)).into_records().map_while(Result::ok)
}
