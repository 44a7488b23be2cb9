//! A web page's words, without its markup.
//!
//! Nothing is laid out to a width, which would wrap a value in a narrow cell and interleave cells that stand side by side.

use std::cell::RefCell;

use html5ever::LocalName;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};

use readback_types::BETWEEN_CELLS;

use crate::plain::without_padding;

const STRIKE_OUT: char = '\u{336}';
const RAISED_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

pub fn text(html: &str) -> String {
    let input = BufferQueue::default();
    input.push_back(html.into());
    let tokenizer = Tokenizer::new(Sink::default(), Default::default());
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    without_padding(&tokenizer.sink.0.take().text)
}

/// What is owed before the next word.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
    /// The next cell of a one-line row. It outranks the blocks that wrap the cells' words.
    Cell,
}

#[derive(Default)]
struct Page {
    text: String,
    gap: Gap,
    line: usize,
    /// For each open table: the line on which its present row's words began.
    rows: Vec<Option<usize>>,
    /// A table has opened and has no row yet.
    is_table_new: bool,
    is_code: bool,
    is_preformatted: bool,
    struck: Region,
    hidden: Region,
    is_raised: bool,
}

/// The outermost open element with some style, and how many of its name are open.
#[derive(Default)]
struct Region(Option<(LocalName, usize)>);

impl Region {
    fn follow(&mut self, tag: &Tag, has_style: bool) {
        match (&mut self.0, tag.kind) {
            (None, TagKind::StartTag) if has_style && !tag.self_closing => self.0 = Some((tag.name.clone(), 1)),
            (Some((name, depth)), TagKind::StartTag) if *name == tag.name && !tag.self_closing => *depth += 1,
            (Some((name, 1)), TagKind::EndTag) if *name == tag.name => self.0 = None,
            (Some((name, depth)), TagKind::EndTag) if *name == tag.name => *depth -= 1,
            _ => {}
        }
    }
}

fn attribute<'a>(tag: &'a Tag, name: &str) -> Option<&'a str> {
    tag.attrs.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
}

#[derive(Default)]
struct Sink(RefCell<Page>);

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut page = self.0.borrow_mut();
        match token {
            Token::CharacterTokens(words) if !page.is_code => page.write(&words),
            Token::TagToken(tag) => {
                let is_code = matches!(&*tag.name, "script" | "style" | "title" | "iframe" | "xml");
                page.is_code = is_code && tag.kind == TagKind::StartTag && !tag.self_closing;
                if page.is_code {
                    return TokenSinkResult::RawData(RawKind::Rawtext);
                }
                page.tag(&tag);
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

impl Page {
    fn tag(&mut self, tag: &Tag) {
        let opens = tag.kind == TagKind::StartTag;
        if matches!(&*tag.name, "table" | "tr" | "td" | "th") {
            self.table_tag(&tag.name, opens);
        }
        let style = attribute(tag, "style").unwrap_or_default().to_ascii_lowercase().replace(' ', "");
        // Only an element that needs its end tag can hide words, or one left open would hide the whole page.
        let may_hide = matches!(&*tag.name, "div" | "span" | "table");
        let is_hidden = style.contains("display:none") || attribute(tag, "hidden").is_some();
        self.hidden.follow(tag, may_hide && is_hidden || &*tag.name == "template");
        // An old price must not read as the price.
        let may_strike = may_hide || matches!(&*tag.name, "td" | "a" | "font" | "b" | "strong" | "em" | "small");
        self.struck
            .follow(tag, may_strike && style.contains("line-through") || matches!(&*tag.name, "s" | "del" | "strike"));
        match &*tag.name {
            "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "blockquote" | "hr" => self.owe(Gap::Paragraph),
            "br" if self.gap == Gap::Line => self.owe(Gap::Paragraph),
            "br" | "div" | "li" | "ul" | "ol" | "dl" | "dt" | "dd" | "address" | "article" | "aside" | "caption"
            | "center" | "details" | "summary" | "fieldset" | "legend" | "figure" | "figcaption" | "footer"
            | "form" | "header" | "main" | "nav" | "option" | "section" | "textarea" => self.owe(Gap::Line),
            "pre" => {
                self.owe(Gap::Paragraph);
                self.is_preformatted = opens;
            }
            // $42<sup>99</sup> must not read as 4299.
            "sup" => self.is_raised = opens,
            "button" | "label" | "input" => self.owe(Gap::Space),
            "img" => self.write(&format!(" {} ", attribute(tag, "alt").unwrap_or_default())),
            _ => {}
        }
        if opens && &*tag.name == "li" {
            self.write("• ");
        }
    }

    fn table_tag(&mut self, name: &str, opens: bool) {
        let row_is_one_line = self.rows.last() == Some(&Some(self.line));
        match (name, opens) {
            ("td" | "th", true) if row_is_one_line => self.gap = Gap::Cell,
            // A table that opens in a cell goes on with that cell's row.
            ("table" | "td" | "th", true) => self.owe(Gap::Line),
            ("tr", true) if self.is_table_new => {}
            _ if self.gap == Gap::Cell || name != "table" => self.gap = Gap::Line,
            _ => self.owe(Gap::Line),
        }
        match (name, opens, self.rows.last_mut()) {
            ("table", true, _) => self.rows.push(None),
            ("table", false, _) => drop(self.rows.pop()),
            ("tr", true, Some(row)) => *row = None,
            _ => {}
        }
        self.is_table_new = name == "table" && opens;
        // As in a browser, a style that is left open ends with its cell.
        (self.struck, self.is_raised) = (Region::default(), false);
    }

    fn owe(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    fn write(&mut self, words: &str) {
        if self.hidden.0.is_some() {
            return;
        }
        for character in words.chars() {
            // A no-break space between words stays. Elsewhere it is padding.
            let is_padding = character == '\u{a0}' && (self.gap != Gap::None || self.text.is_empty());
            if is_padding || (character.is_ascii_whitespace() && !self.is_preformatted) {
                self.owe(Gap::Space);
                continue;
            }
            self.pay_gap();
            let raised = character.to_digit(10).filter(|_| self.is_raised).map(|digit| RAISED_DIGITS[digit as usize]);
            self.text.push(raised.unwrap_or(character));
            self.text.extend(self.struck.0.is_some().then_some(STRIKE_OUT));
        }
    }

    fn pay_gap(&mut self) {
        let gap = match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => "",
            Gap::None => "",
            Gap::Space => " ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
            Gap::Cell => BETWEEN_CELLS,
        };
        self.text.push_str(gap);
        self.line += usize::from(gap.starts_with('\n'));
        self.rows.iter_mut().rev().take_while(|row| row.is_none()).for_each(|row| *row = Some(self.line));
    }
}
