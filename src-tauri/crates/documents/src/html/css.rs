//! What a page's style sheets and `style` attributes say of each element, as a desktop browser would weigh them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use cssparser::{ParseError, Parser, Token};
use dom_query::{Document, Matcher, NodeId, NodeRef};

/// In pixels.
const SCREEN_WIDTH: f32 = 1200.0;
const MAX_NESTING: usize = 8;

/// Those that bear on which words are seen, and where.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Display,
    Visibility,
    Opacity,
    FontSize,
    Height,
    MaxHeight,
    Overflow,
    Decoration,
    VerticalAlign,
    WhiteSpace,
    FlexDirection,
    Float,
    Colour,
    Background,
    /// Or anything else that may set the words off, such as a shadow.
    Backdrop,
    Position,
    Left,
    Top,
    Indent,
}

impl Property {
    fn of(name: &str, value: &str) -> Option<Self> {
        Some(match name {
            "display" => Self::Display,
            "visibility" => Self::Visibility,
            "opacity" => Self::Opacity,
            "font-size" | "font" => Self::FontSize,
            "height" => Self::Height,
            "max-height" => Self::MaxHeight,
            "overflow" | "overflow-y" => Self::Overflow,
            "text-decoration" | "text-decoration-line" => Self::Decoration,
            "vertical-align" => Self::VerticalAlign,
            "white-space" => Self::WhiteSpace,
            "flex-direction" | "flex-flow" => Self::FlexDirection,
            "float" => Self::Float,
            "color" => Self::Colour,
            "background" if ["url(", "gradient("].iter().any(|picture| value.contains(picture)) => Self::Backdrop,
            "background" | "background-color" => Self::Background,
            "background-image" | "text-shadow" | "-webkit-text-fill-color" | "-webkit-text-stroke" => Self::Backdrop,
            "position" => Self::Position,
            "left" => Self::Left,
            "top" => Self::Top,
            "text-indent" => Self::Indent,
            _ => return None,
        })
    }
}

struct Declaration {
    property: Property,
    value: Rc<str>,
    is_important: bool,
}

/// Counts of ids, classes and element names.
type Specificity = [u32; 3];
const INLINE: Specificity = [u32::MAX; 3];

/// Whether a declaration is `!important`, and then how specific its selector is.
type Precedence = (bool, Specificity);

#[derive(Default)]
pub struct Styles {
    winners: HashMap<(NodeId, Property), (Rc<str>, Precedence)>,
    /// Those on the page. Most of a framework's rules are for others.
    classes: HashSet<String>,
    /// A sheet that is not fetched may paint anything.
    pub has_linked_sheet: bool,
}

impl Styles {
    pub fn of(page: &Document) -> Self {
        let mut styles = Self { has_linked_sheet: page.select("link[rel~=stylesheet i]").exists(), ..Self::default() };
        for element in page.select("[class]").nodes() {
            styles.classes.extend(element.class().unwrap_or_default().split_whitespace().map(str::to_owned));
        }
        for sheet in page.select("style").nodes() {
            if sheet.attr("media").is_none_or(|media| is_for_screen(&media)) {
                styles.add_sheet(page, &sheet.text(), 0);
            }
        }
        for element in page.select("[style]").nodes() {
            styles.apply(element, &declarations(&element.attr("style").unwrap_or_default()), INLINE);
        }
        styles
    }

    /// In lower case.
    pub fn get(&self, element: &NodeRef, property: Property) -> Option<&str> {
        self.winners.get(&(element.id, property)).map(|(value, _)| &**value)
    }

    fn add_sheet(&mut self, page: &Document, css: &str, nesting: usize) {
        for (prelude, block) in statements(css) {
            self.has_linked_sheet |= prelude.starts_with("@import");
            let Some(block) = block else { continue };
            if let Some(at_rule) = prelude.strip_prefix('@').map(str::to_ascii_lowercase) {
                let is_group =
                    at_rule.starts_with("layer") || at_rule.starts_with("supports") && !at_rule.contains(" not ");
                if nesting < MAX_NESTING && at_rule.strip_prefix("media").map_or(is_group, is_for_screen) {
                    self.add_sheet(page, block, nesting + 1);
                }
                continue;
            }
            let declarations = declarations(block);
            for (selector, specificity) in if declarations.is_empty() { Vec::new() } else { self.selectors(prelude) } {
                let Ok(matcher) = Matcher::new(selector) else { continue };
                for element in page.select_matcher(&matcher).nodes() {
                    self.apply(element, &declarations, specificity);
                }
            }
        }
    }

    fn apply(&mut self, element: &NodeRef, declarations: &[Declaration], specificity: Specificity) {
        for Declaration { property, value, is_important } in declarations {
            let (key, weight) = ((element.id, *property), (*is_important, specificity));
            if self.winners.get(&key).is_none_or(|(_, standing)| *standing <= weight) {
                self.winners.insert(key, (value.clone(), weight));
            }
        }
    }

    /// Those of a list that may match something.
    fn selectors<'a>(&self, list: &'a str) -> Vec<(&'a str, Specificity)> {
        Parser::new(list).parse_comma_separated_ignoring_errors(|parser| {
            let start = parser.position();
            let (specificity, classes) = weigh(parser);
            let may_match = classes.iter().all(|class| self.classes.contains(class));
            may_match.then(|| (parser.slice_from(start), specificity)).ok_or_else(|| ParseError::<()>::custom(()))
        })
    }
}

/// A selector's specificity, and the classes that it needs.
fn weigh(selector: &mut Parser) -> (Specificity, Vec<String>) {
    let (mut counts, mut classes, mut previous) = ([0; 3], Vec::new(), Token::Comma);
    while let Ok(token) = selector.next().cloned() {
        match (&previous, &token) {
            (_, Token::IDHash(_)) => counts[0] += 1,
            (_, Token::Function(name)) if name.eq_ignore_ascii_case("where") => {}
            (_, Token::Function(name)) if ["not", "is", "has"].contains(&&**name) => {
                let inner = selector.parse_nested_block(|inner| Ok::<_, ParseError<()>>(weigh(inner).0));
                counts.iter_mut().zip(inner.unwrap_or_default()).for_each(|(count, more)| *count += more);
            }
            (Token::Delim('.'), Token::Ident(class)) => {
                counts[1] += 1;
                classes.push(class.to_string());
            }
            (Token::Colon, _) | (_, Token::SquareBracketBlock) => counts[1] += 1,
            (_, Token::Ident(_)) => counts[2] += 1,
            _ => {}
        }
        previous = token;
    }
    (counts, classes)
}

/// Each rule or declaration: its start, and its block if it has one.
fn statements(css: &str) -> Vec<(&str, Option<&str>)> {
    let (mut parser, mut statements) = (Parser::new(css), Vec::new());
    while !parser.is_exhausted() {
        parser.skip_whitespace();
        let start = parser.position();
        let end = loop {
            match parser.next() {
                Ok(token @ (Token::Semicolon | Token::CurlyBracketBlock | Token::CDO | Token::CDC)) => {
                    break Some(token.clone());
                }
                Ok(_) => {}
                Err(_) => break None,
            }
        };
        let prelude = parser.slice_from(start).trim_end_matches([';', '{']);
        let block = (end == Some(Token::CurlyBracketBlock)).then(|| {
            parser.parse_nested_block(|block| {
                let start = block.position();
                while block.next().is_ok() {}
                Ok::<_, ParseError<()>>(block.slice_from(start))
            })
        });
        statements.push((prelude, block.and_then(Result::ok)));
    }
    statements
}

fn declarations(block: &str) -> Vec<Declaration> {
    let declaration = |(statement, _): (&str, Option<&str>)| {
        let (name, value) = statement.split_once(':')?;
        let value = value.split("/*").next()?.to_ascii_lowercase();
        let property = Property::of(&name.trim().to_ascii_lowercase(), &value)?;
        let (value, flag) = value.split_once('!').unwrap_or((&value, ""));
        Some(Declaration { property, value: value.trim().into(), is_important: flag.trim() == "important" })
    };
    statements(block).into_iter().filter_map(declaration).collect()
}

/// A number and its unit.
pub fn length(value: &str) -> Option<(f32, &str)> {
    let (number, unit) = value.split_at(value.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(value.len()));
    Some((number.parse().ok()?, unit))
}

/// Whether a list of media queries holds on a wide, light screen.
fn is_for_screen(queries: &str) -> bool {
    let pixels =
        |value: &str| length(value).map(|(number, unit)| if unit.ends_with("em") { number * 16.0 } else { number });
    let holds = |term: &str| {
        let term = term.replace(['(', ')', ' '], "").replace("device-", "").replace(">=", ">").replace("<=", "<");
        let bound = |names: [&str; 2]| names.iter().find_map(|name| pixels(term.strip_prefix(name)?));
        matches!(&*term, "" | "all" | "screen" | "prefers-color-scheme:light" | "orientation:landscape")
            || bound(["min-width:", "width>"]).is_some_and(|least| SCREEN_WIDTH >= least)
            || bound(["max-width:", "width<"]).is_some_and(|most| SCREEN_WIDTH <= most)
    };
    queries.to_ascii_lowercase().split(',').any(|query| {
        let query = Vec::from_iter(query.split_whitespace().filter(|word| *word != "only")).join(" ");
        let negated = query.strip_prefix("not ");
        negated.unwrap_or(&query).split(" and").all(holds) != negated.is_some()
    })
}
