//! Sets the words of marked-up text, with the space, line breaks and tables that stand between them.
//!
//! Nothing is laid out to a width, which would wrap a value in a narrow cell.

use readback_types::BETWEEN_CELLS;

use crate::builder::Builder;
use crate::plain::STRIKE_OUT;

/// What is owed before the next word.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Break {
    #[default]
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Spacing {
    /// Any run of white space is one space.
    #[default]
    Collapsed,
    /// A tab or a run of spaces parts cells, and line ends stay.
    Typed,
    Exact,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub spacing: Spacing,
    pub is_struck: bool,
    pub is_raised: bool,
}

impl Look {
    pub const TYPED: Self = Self { spacing: Spacing::Typed, is_struck: false, is_raised: false };
}

/// So that $42 with a raised 99 does not read as 4299.
pub(crate) fn raised(character: char) -> char {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    character.to_digit(10).map_or(character, |digit| DIGITS[digit as usize])
}

#[derive(Default)]
pub(crate) struct Flow {
    pub out: Builder,
    owed: Break,
}

impl Flow {
    pub fn owe(&mut self, owed: Break) {
        if owed > self.owed {
            self.owed = owed;
        }
    }

    pub fn owes_nothing(&self) -> bool {
        self.owed == Break::None
    }

    /// A second one in a row leaves a blank line.
    pub fn break_line(&mut self) {
        self.owe(if self.owed >= Break::Line { Break::Paragraph } else { Break::Line });
    }

    pub fn write(&mut self, words: &str, look: Look) {
        for character in words.chars() {
            // A no-break space between words stays. Elsewhere it is padding.
            let is_padding =
                || self.owed != Break::None || self.out.text.is_empty() || self.out.text.ends_with('\u{a0}');
            match (character, look.spacing) {
                ('\u{ad}' | '\u{34f}' | '\u{200b}' | '\u{feff}' | '\r', _) => {}
                ('\u{200c}', _) if is_padding() => {}
                ('\n', Spacing::Typed | Spacing::Exact) => self.break_line(),
                (' ' | '\t', Spacing::Exact) => self.put(character, false),
                ('\t', Spacing::Typed) => self.owe(Break::Cell),
                (' ', Spacing::Typed) if self.owed == Break::Space => self.owe(Break::Cell),
                ('\u{a0}', _) if is_padding() => self.owe(Break::Space),
                _ if character.is_ascii_whitespace() => self.owe(Break::Space),
                _ => self.put(if look.is_raised { raised(character) } else { character }, look.is_struck),
            }
        }
    }

    /// Puts it on lines of its own.
    pub fn block(&mut self, block: Builder) {
        self.owe(Break::Line);
        if !block.text.is_empty() {
            self.pay();
        }
        self.out.append(block);
        self.owe(Break::Line);
    }

    fn put(&mut self, character: char, is_struck: bool) {
        self.pay();
        self.out.text.push(character);
        self.out.text.extend(is_struck.then_some(STRIKE_OUT));
    }

    fn pay(&mut self) {
        let owed = match std::mem::take(&mut self.owed) {
            _ if self.out.text.is_empty() => "",
            Break::None => "",
            Break::Space => " ",
            Break::Cell => BETWEEN_CELLS,
            Break::Line => "\n",
            Break::Paragraph => "\n\n",
        };
        self.out.text.push_str(owed);
    }
}
