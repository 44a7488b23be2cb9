//! A web page's words, without its markup.

use html2text::render::TrivialDecorator;
use readback_types::Result;

use super::{BETWEEN_CELLS, unreadable, without_padding};

/// Wide enough that no value is wrapped across two lines.
const WIDTH: usize = 10_000;
const TABLE_RULES: [char; 5] = ['│', '─', '┬', '┴', '┼'];

pub fn text(name: &str, html: &str) -> Result<String> {
    let config = html2text::config::with_decorator(TrivialDecorator::new()).allow_width_overflow();
    let failed = |cause| unreadable(name, format!("its HTML could not be laid out ({cause}). Save it as text or PDF."));
    let drawn = config.string_from_read(html.as_bytes(), WIDTH).map_err(failed)?;
    Ok(without_padding(&String::from_iter(drawn.lines().filter_map(without_rules))))
}

/// Tables are drawn with rules, which tell where a cell ends. A line of nothing else is dropped.
fn without_rules(line: &str) -> Option<String> {
    if !line.contains(TABLE_RULES) {
        return Some(format!("{line}\n"));
    }
    let cells = Vec::from_iter(line.split(TABLE_RULES).map(str::trim).filter(|cell| !cell.is_empty()));
    (!cells.is_empty()).then(|| cells.join(BETWEEN_CELLS) + "\n")
}
