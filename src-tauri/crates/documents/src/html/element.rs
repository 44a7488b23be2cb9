//! How an element is shown, from its name, its style and what it stands in.

use dom_query::NodeRef;

use super::css::{Property, Styles, length};
use crate::flow::{Break, Look, Spacing};
use crate::paint::{self, Colour, WHITE};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Set off from its neighbours by this much.
    Apart(Break),
    Table,
    /// A table's head, body or foot.
    Rows,
    Row,
    /// Its children stand side by side, with no table around it.
    LoneRow,
}

#[derive(Clone, Copy)]
pub struct Shown {
    pub role: Role,
    pub is_cell: bool,
    pub look: Look,
    /// A child may undo either of these.
    is_invisible: bool,
    is_tiny: bool,
    /// Where they are known.
    ink: Option<Colour>,
    paper: Option<Colour>,
    /// A flexible box or a grid sets each child apart, even a `<span>`.
    parts_children_by: Break,
}

impl Default for Shown {
    fn default() -> Self {
        Self {
            role: Role::Apart(Break::None),
            is_cell: false,
            look: Look::default(),
            is_invisible: false,
            is_tiny: false,
            ink: None,
            paper: Some(WHITE),
            parts_children_by: Break::None,
        }
    }
}

impl Shown {
    pub fn is_seen(self) -> bool {
        !self.is_invisible && !self.is_tiny && !paint::blends_in(self.ink, self.paper)
    }

    /// How a child of this element is shown. `None` if nothing in it can be seen.
    pub fn within(self, node: &NodeRef, styles: &Styles) -> Option<Self> {
        let name = node.node_name().unwrap_or_default();
        let style = |property| styles.get(node, property);
        let is_zero = |property| style(property).and_then(length).is_some_and(|(number, _)| number == 0.0);
        let is_clipped =
            (is_zero(Property::MaxHeight) || is_zero(Property::Height)) && style(Property::Overflow) == Some("hidden");
        let is_code = matches!(
            &*name,
            "head" | "script" | "style" | "title" | "template" | "iframe" | "xml" | "datalist" | "noembed" | "noframes"
        );
        let display = style(Property::Display);
        let is_hidden = display.map_or(node.has_attr("hidden"), |display| display == "none");
        // A page that fades in once its script has run starts with no opacity.
        let is_faded = is_zero(Property::Opacity) && !matches!(&*name, "html" | "body");
        if !node.is_element() && !node.is_document()
            || is_code
            || is_hidden
            || is_clipped
            || is_faded
            || is_off_screen(node, styles)
            || is_option_not_chosen(node)
        {
            return None;
        }

        let decoration = style(Property::Decoration).map(|decoration| decoration.contains("line-through"));
        let look = Look {
            // An old price must not read as the price.
            is_struck: self.look.is_struck || decoration.unwrap_or(matches!(&*name, "s" | "del" | "strike")),
            is_raised: self.look.is_raised || &*name == "sup" || style(Property::VerticalAlign) == Some("super"),
            spacing: match style(Property::WhiteSpace) {
                Some("pre" | "pre-wrap" | "break-spaces") => Spacing::Exact,
                Some("pre-line") => Spacing::Typed,
                Some("normal" | "nowrap") => Spacing::Collapsed,
                _ if matches!(&*name, "pre" | "textarea") => Spacing::Exact,
                _ => self.look.spacing,
            },
        };
        let is_tiny = match style(Property::FontSize).map(length) {
            Some(Some((_, "em" | "%"))) if self.is_tiny => true,
            Some(size) => size.is_some_and(|(number, unit)| number == 0.0 || number <= 1.0 && unit == "px"),
            None => self.is_tiny && !node.has_attr("size"),
        };
        let is_invisible = match style(Property::Visibility) {
            Some("hidden" | "collapse") => true,
            Some("visible") => false,
            _ => self.is_invisible,
        };
        let is_cell = matches!(self.role, Role::Row | Role::LoneRow);
        let role = match self.role_of(node, &name, styles) {
            Role::Apart(by) if by < Break::Cell && matches!(style(Property::Float), Some("left" | "right")) => {
                Role::Apart(Break::Cell)
            }
            Role::Apart(by) if by < self.parts_children_by => Role::Apart(self.parts_children_by),
            role => role,
        };
        let parts_children_by = match display {
            Some("grid") => Break::Line,
            Some("flex") if runs_down(node, styles) => Break::Line,
            Some("flex" | "inline-flex") => Break::Space,
            _ => Break::None,
        };
        let (ink, paper) = self.colours_of(node, &name, styles);
        Some(Self { role, is_cell, look, is_invisible, is_tiny, ink, paper, parts_children_by })
    }

    fn colours_of(self, node: &NodeRef, name: &str, styles: &Styles) -> (Option<Colour>, Option<Colour>) {
        let stated = |property, attribute| match styles.get(node, property) {
            Some(value) => Some(paint::colour(value)),
            None => node.attr(attribute).map(|value| paint::colour(&value)),
        };
        let is_set = |property, plain| styles.get(node, property).is_some_and(|value| value != plain);
        let has_own_colours = matches!(name, "a" | "img" | "button" | "input" | "select" | "textarea" | "mark" | "svg");
        let ink = stated(Property::Colour, "color").unwrap_or(self.ink.filter(|_| !has_own_colours));
        // What is placed by hand may lie over a picture.
        let may_be_painted =
            has_own_colours && name != "a" || styles.has_linked_sheet || is_set(Property::Position, "static");
        let behind = self.paper.filter(|_| !may_be_painted);
        let paper = stated(Property::Background, "bgcolor").map_or(behind, |fill| paint::painted(behind, fill));
        (ink, paper.filter(|_| !is_set(Property::Backdrop, "none") && !node.has_attr("background")))
    }

    fn role_of(self, node: &NodeRef, name: &str, styles: &Styles) -> Role {
        let is_in_table = matches!(self.role, Role::Table | Role::Rows);
        let holds_only_elements = || node.children_it(false).all(|child| !child.is_nonempty_text());
        let holds = |display| {
            node.first_element_child().is_some_and(|child| styles.get(&child, Property::Display) == Some(display))
        };
        match (name, styles.get(node, Property::Display).unwrap_or_default()) {
            ("table", _) => Role::Table,
            ("thead" | "tbody" | "tfoot", _) if is_in_table => Role::Rows,
            ("tr", _) if is_in_table => Role::Row,
            (_, "flex") if holds_only_elements() && !runs_down(node, styles) => Role::LoneRow,
            _ if holds("table-cell") && holds_only_elements() => Role::LoneRow,
            ("br", _) | (_, "inline" | "contents") => Role::Apart(Break::None),
            (_, "inline-block" | "inline-flex") | ("button" | "label" | "input" | "select" | "option", _) => {
                Role::Apart(Break::Space)
            }
            // Word and Outlook make each line a paragraph, with no space between them.
            ("p", _) if node.class().is_some_and(|class| class.contains("Mso")) => Role::Apart(Break::Line),
            ("p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "blockquote" | "hr" | "pre", _) => {
                Role::Apart(Break::Paragraph)
            }
            (_, "block" | "flex" | "grid" | "list-item" | "table" | "table-row")
            | (
                "div" | "li" | "ul" | "ol" | "dl" | "dt" | "dd" | "address" | "article" | "aside" | "caption"
                | "center" | "details" | "summary" | "fieldset" | "legend" | "figure" | "figcaption" | "footer"
                | "form" | "header" | "main" | "nav" | "section" | "textarea",
                _,
            ) => Role::Apart(Break::Line),
            _ => Role::Apart(Break::None),
        }
    }
}

fn is_off_screen(node: &NodeRef, styles: &Styles) -> bool {
    let is_far_back = |property| {
        let back = styles.get(node, property).and_then(|value| length(value.strip_prefix('-')?));
        back.is_some_and(|(distance, _)| distance >= 999.0)
    };
    let is_placed = matches!(styles.get(node, Property::Position), Some("absolute" | "fixed"));
    is_far_back(Property::Indent) || is_placed && (is_far_back(Property::Left) || is_far_back(Property::Top))
}

fn runs_down(node: &NodeRef, styles: &Styles) -> bool {
    styles.get(node, Property::FlexDirection).is_some_and(|direction| direction.contains("column"))
}

/// A closed list shows the option that is selected, or else its first.
fn is_option_not_chosen(node: &NodeRef) -> bool {
    let is_first_by_default = || {
        let list = node.ancestors_it(Some(2)).find(|above| above.has_name("select"));
        node.prev_element_sibling().is_none()
            && list.is_none_or(|list| !list.descendants_it().any(|option| option.has_attr("selected")))
    };
    node.has_name("option") && !node.has_attr("selected") && !is_first_by_default()
}

/// What mail programs wrap around the message that is answered.
pub fn is_older_message(node: &NodeRef) -> bool {
    let is_cited = || node.attr("type").is_some_and(|kind| kind.eq_ignore_ascii_case("cite"));
    node.has_name("blockquote") && (is_cited() || node.class().is_some_and(|class| class.contains("_quote")))
}
