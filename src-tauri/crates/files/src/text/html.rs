//! A web page's words, without its markup.

use html2text::render::TrivialDecorator;
use readback_types::Result;

use super::{unreadable, without_padding};

/// Wide enough that no value is wrapped across two lines.
const WIDTH: usize = 10_000;

pub fn text(name: &str, html: &str) -> Result<String> {
    html2text::config::with_decorator(TrivialDecorator::new())
        .no_table_borders()
        .allow_width_overflow()
        .string_from_read(html.as_bytes(), WIDTH)
        .map(|text| without_padding(&text))
        .map_err(|cause| unreadable(name, format!("its HTML could not be laid out ({cause}). Save it as text or PDF.")))
}
