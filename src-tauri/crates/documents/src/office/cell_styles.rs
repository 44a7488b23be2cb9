//! What an `.xlsx` cell's style does to the sight of its words.

use roxmltree::Node;

use super::package::Element;
use crate::paint::{self, Colour, WHITE};
use crate::xml;

#[derive(Clone, Copy, Default)]
pub struct CellStyle {
    pub is_struck: bool,
    /// Its type has the colour of its fill.
    pub blends_in: bool,
}

/// In the order that cells refer to them.
pub fn of(styles: &str) -> Vec<CellStyle> {
    let Some(styles) = xml::parse(styles) else { return Vec::new() };
    let list = |name| {
        let items = styles.root_element().child(name).into_iter().flat_map(|list| list.children());
        Vec::from_iter(items.filter(Node::is_element))
    };
    let (fonts, fills) = (list("fonts"), list("fills"));
    let style = |style: Node| {
        let index = |name| style.value(name)?.parse::<usize>().ok();
        let setting = |name| fonts.get(index("fontId")?)?.child(name);
        let paper = || {
            let fill = fills.get(index("fillId")?)?.child("patternFill")?;
            match fill.value("patternType") {
                None | Some("none") => Some(WHITE),
                Some("solid") => colour(fill.child("fgColor")?),
                _ => None,
            }
        };
        CellStyle {
            is_struck: setting("strike").is_some_and(|strike| !matches!(strike.value("val"), Some("0" | "false"))),
            blends_in: paint::blends_in(setting("color").and_then(colour), paper()),
        }
    };
    list("cellXfs").into_iter().map(style).collect()
}

/// Of a theme's colours, only its background is known.
fn colour(colour: Node) -> Option<Colour> {
    match (colour.value("theme"), colour.value("indexed")) {
        _ if colour.value("tint").is_some_and(|tint| tint.parse::<f32>() != Ok(0.0)) => None,
        (Some("0"), _) | (_, Some("1" | "9")) => Some(WHITE),
        _ => colour.value("rgb").and_then(|digits| paint::hex(digits.get(digits.len().checked_sub(6)?..)?)),
    }
}
