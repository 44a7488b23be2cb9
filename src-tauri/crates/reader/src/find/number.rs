//! Numbers and amounts, with their sign, scale and currency.

use std::ops::Range;

use super::context::{LINKS, line_before};
use super::currency::{currency, decimals, is_code, is_point_grouped, may_be_same};
use super::cursor::{Cursor, is_digit, is_letter, scan};
use super::language::Detected;
use super::locale::DecimalMark;
use super::numeral::{Numeral, fraction, json_literal, numeral, past_no_cents, vulgar_fraction};
use super::remainder::has_remainder;
use super::units::{CENTS, MEASURES, PERCENT, PERIODS, SCALES};
use super::{Document, Form};
use crate::lang::words;

const MINUS: &str = "-−–";

words!(number: SHORT_SCALES: i32, NO_SCALE, LONG_SCALE, RATE, COPULAS, NEGATIVE, COUNTERS);

#[derive(Clone, Debug)]
pub struct Number {
    pub range: Range<usize>,
    pub value: f64,
    /// What else the words can mean.
    pub other: Option<f64>,
    pub currency: Option<&'static str>,
    pub form: Form,
    pub is_exact: bool,
}

/// A number before the document's conventions are known.
#[derive(Default)]
struct Written {
    numeral: Numeral,
    exponent: i32,
    is_negative: bool,
    /// A second reading that no convention settles, as a multiple of the first and a sum to add.
    rival: Option<(f64, f64)>,
    currency: Option<&'static str>,
    currency_leads: bool,
    is_rate: bool,
    form: Form,
}

/// Those that start `within`.
pub fn find(document: &Document, within: Range<usize>) -> Vec<Number> {
    written(document, within).into_iter().map(|(range, written)| written.settle(range, document)).collect()
}

/// The decimal mark of each amount `within` that can have only one.
pub fn marks_shown(document: &Document, within: Range<usize>) -> impl Iterator<Item = DecimalMark> + use<> {
    written(document, within).into_iter().filter_map(|(_, written)| written.evidence())
}

fn written(document: &Document, within: Range<usize>) -> Vec<(Range<usize>, Written)> {
    let text = document.text();
    let mut found: Vec<_> = scan(text, document.with_run_up(&within), |here| read(here, document)).collect();
    for (range, written) in &mut found {
        if written.currency.is_none() && document.is_dated(range) {
            written.form = Form::Embedded;
        }
    }
    // In "$10-15 million" the scale belongs to both.
    for second in 1..found.len() {
        if let [(from, low), (to, high)] = &mut found[second - 1..=second]
            && low.exponent == 0
            && high.exponent > 0
            && low.numeral.under(DecimalMark::Point) < high.numeral.under(DecimalMark::Point)
            && LINKS.whole(&text[from.end..to.start]).is_some()
        {
            (low.exponent, low.rival) =
                (high.exponent, Some((scaled(1.0, -high.exponent), 0.0)).filter(|_| high.currency_leads));
        }
    }
    found.retain(|(range, _)| within.contains(&range.start));
    found
}

fn read<'a>(start: Cursor<'a>, document: &Document) -> Option<(Written, Cursor<'a>)> {
    if let Some(inside) = start.eat("(") {
        let (written, end) = signed(inside, document)?;
        return bracketed(written, start, end.eat(")")?);
    }
    signed(start, document)
}

/// Accountants put a loss in brackets, and everyone else an aside.
fn bracketed<'a>(mut written: Written, start: Cursor<'a>, end: Cursor<'a>) -> Option<(Written, Cursor<'a>)> {
    let before = line_before(start.text, start.at);
    let is_amount = written.numeral.separators > 0 || written.currency.is_some();
    let trailing = currency(end.spaces()).filter(|(_, end)| !end.spaces().at_digit());
    let stands_alone =
        end.maybe(".").at_line_end() || end.rest().starts_with(['\t', '"']) || end.rest().starts_with("  ");
    let is_in_column = before.trim().is_empty()
        || before.ends_with("  ")
        || before.trim_end_matches(' ').ends_with(['\t', '|', '"', ',']);
    let is_stated = before.trim_end().ends_with([':', '=']) || COPULAS.ending(before).is_some();
    let is_loss = match (is_amount, written.currency) {
        _ if written.is_negative || written.form == Form::Embedded || written.form == Form::Worded => return None,
        (false, _) => is_stated && stands_alone,
        (true, None) => is_stated || is_in_column || stands_alone || trailing.is_some(),
        (true, Some(_)) => is_stated || is_in_column,
    };
    let may_be_loss =
        is_amount && (written.currency.is_none() || stands_alone && before.split_whitespace().count() <= 3);
    if !is_loss && !may_be_loss {
        return None;
    }
    written.is_negative = true;
    written.rival = written.rival.or((!is_loss).then_some((-1.0, 0.0)));
    if let Some((code, _)) = trailing {
        (written.currency, written.form) = (Some(code), Form::Money);
    }
    Some((written, trailing.map_or(end, |(_, end)| end)))
}

fn signed<'a>(start: Cursor<'a>, document: &Document) -> Option<(Written, Cursor<'a>)> {
    let is_free = || start.previous().is_none_or(|c| c.is_whitespace() || "(:=[,\"|*~≈".contains(c));
    let sign = start
        .eat(MINUS)
        .filter(|_| is_free())
        .or_else(|| start.eat("▲△").filter(|next| next.at_digit()))
        .or_else(|| NEGATIVE.past(start).map(Cursor::spaces));
    let unsigned = sign.unwrap_or(start);
    // A currency's name follows its amount. Only a sign or a code leads one.
    let leading = currency(unsigned).filter(|(_, end)| start.text[unsigned.to(*end)].chars().count() <= 5);
    let leading = leading.map(|(code, end)| same_currency(code, end.spaces()).unwrap_or((code, end)));
    let after_currency = leading.map_or(unsigned, |(_, end)| end.spaces());
    let inner_sign = leading.and(after_currency.eat("-−("));
    let first = inner_sign.unwrap_or(after_currency);

    let (mut written, mut end) = magnitude(first, leading.is_some(), document)?;
    if inner_sign.is_some_and(|sign| sign.previous() == Some('(')) {
        end = end.eat(")")?;
    }
    written.is_negative = sign.is_some() || inner_sign.is_some();
    // "minus 5" may be a subtraction, and "-5" at the start of a line a bullet.
    // Some writers end a label with ":-".
    let ends_label = start.before().strip_suffix(':').is_some_and(|label| !label.ends_with('"'));
    let is_bullet =
        || line_before(start.text, start.at).is_empty() && end.spaces().at_letter() && currency(end.spaces()).is_none();
    let may_subtract = || start.at_letter() && start.continues_from(" ");
    let is_sign_in_doubt = match sign {
        Some(_) => may_subtract() || is_bullet() || ends_label,
        None => start.before().ends_with(": - "),
    };
    if is_sign_in_doubt || start.eat("▲△").is_some() {
        written.rival = Some((-1.0, 0.0));
    }
    (written.currency, written.currency_leads) = (leading.map(|(code, _)| code), leading.is_some());
    let end = scale(&mut written, end, document.detected());
    let end = suffixes(&mut written, end);
    written.numeral.is_exact &= !has_remainder(start, end, written.currency.is_some(), written.numeral.tail, document);
    if written.currency.is_some() {
        written.form = Form::Money;
    } else if written.form == Form::Plain && is_in_code(first, end) {
        written.form = Form::Embedded;
    }
    Some((written, end))
}

/// A second sign for the currency, as in "AUD $5" or "$5 AUD". An ISO code says more than a shared sign.
fn same_currency<'a>(first: &'static str, here: Cursor<'a>) -> Option<(&'static str, Cursor<'a>)> {
    let (second, end) = currency(here).filter(|(second, _)| may_be_same(first, second))?;
    Some((if is_code(second) { second } else { first }, end))
}

fn magnitude<'a>(start: Cursor<'a>, has_currency: bool, document: &Document) -> Option<(Written, Cursor<'a>)> {
    let mut form = Form::Plain;
    let mut rival = None;
    let (numeral, end) = if let Some(literal) = json_literal(start) {
        literal
    } else if let Some((value, end)) = fraction(start).or_else(|| vulgar_fraction(start)) {
        (Numeral::exactly(value), end)
    } else if start.at_digit() {
        let is_labelled = start.before().trim_end_matches(' ').ends_with(':') && !start.continues_from(":");
        let (numeral, end) = numeral(start, has_currency).or_else(|| {
            form = Form::Embedded;
            start.digits(1..=9).map(|(value, end)| (Numeral::exactly(value.into()), end))
        })?;
        rival = spaced_rival(start, numeral, end, is_labelled);
        let part = vulgar_fraction(end.maybe(" ")).or_else(|| fraction(end.eat(" -")?));
        match part.filter(|_| numeral.separators == 0) {
            Some((part, end)) => (Numeral::exactly(numeral.under(DecimalMark::Point) + part), end),
            None => (numeral, end),
        }
    } else if start.continues_with(".") && (has_currency || start.previous().is_none_or(|c| " \n(-".contains(c))) {
        let (digits, end) = start.maybe(".").digits(1..=9)?;
        let count = start.text[start.to(end)].chars().count() - 1;
        (Numeral::exactly(scaled(digits.into(), -(count as i32))), end)
    } else {
        let (value, end) = document.spelled().cardinal(start).filter(|_| !has_currency)?;
        form = Form::Worded;
        (Numeral::exactly(value), end)
    };
    Some((Written { numeral, rival, form, ..Written::default() }, end))
}

/// Either half of `1 234.50` may be the whole.
fn spaced_rival(start: Cursor<'_>, own: Numeral, end: Cursor<'_>, is_labelled: bool) -> Option<(f64, f64)> {
    if is_labelled
        && own.separators == 0
        && end.at - start.at <= 3
        && end.eat(" ").is_some_and(|next| next.digits(3..=3).is_some())
    {
        return Some((1000.0, numeral(end.spaces(), false)?.0.under(DecimalMark::Point)));
    }
    start.digits(3..=3).filter(|_| start.continues_from(" "))?;
    let before = start.before()[..start.at - 1].trim_end_matches(is_digit);
    let (thousands, _) = Cursor::new(start.text, before.len()).digits(1..=3)?;
    let is_own_word = before.chars().next_back().is_none_or(char::is_whitespace);
    (is_own_word && thousands > 0).then_some((1.0, f64::from(thousands) * 1000.0))
}

/// Reads on through a scale such as "million" or "k".
fn scale<'a>(written: &mut Written, mut end: Cursor<'a>, language: Detected) -> Cursor<'a> {
    let scale_start = end.eat("-").unwrap_or(end.gap());
    // "Grand Hotel" is a name.
    let is_scale = |word: &str| language.has_word(word) && !word.starts_with('G') && NO_SCALE.at(scale_start).is_none();
    let scale = SCALES.at(scale_start).filter(|(_, scale_end)| is_scale(&end.text[scale_start.to(*scale_end)]));
    if let Some((exponent, scale_end)) = scale {
        if language.is_day_first() && LONG_SCALE.at(scale_start).is_some() {
            written.rival = Some((1000.0, 0.0));
        } else if scale_end.at == end.at + 3
            && !end.text[end.to(scale_end)].contains(char::is_lowercase)
            && scale_end.follows_letter()
        {
            // Two capitals may be a code: "$1,299 MN" is in Mexico's own money.
            written.rival = Some((scaled(1.0, -exponent), 0.0));
        }
        (written.exponent, end) = (exponent, scale_end);
        // 1万2000 and 1億2000万 are one number each.
        while let Some((lower, lower_end)) = end.digits(1..=4).filter(|_| !end.follows_letter()) {
            let (exponent, lower_end) = SCALES.at(lower_end).unwrap_or((0, lower_end));
            if exponent >= written.exponent {
                break;
            }
            // In speech, 5万5 is 55,000.
            written.rival = written.rival.or((exponent == 0 && lower < 10)
                .then(|| (1.0, scaled(lower.into(), written.exponent - 1) - f64::from(lower))));
            let upper = scaled(written.numeral.under(DecimalMark::Point), written.exponent - exponent);
            (written.numeral, written.exponent, end) =
                (Numeral::exactly(upper + f64::from(lower)), exponent, lower_end);
        }
    } else if let Some((exponent, scale_end)) = SHORT_SCALES.at(end.maybe(" ")).filter(|(_, end)| !end.at_digit()) {
        let is_money = written.currency.is_some() || currency(scale_end.spaces()).is_some();
        let is_attached = end.at_letter();
        if is_money && !scale_end.rest().starts_with(['/', '&', '-']) && !scale_end.maybe(".").at_letter()
            || is_attached && exponent == 3
        {
            // A till prints a tax code after a price: "$3.99 B".
            let may_be_code = !is_attached && scale_end.at == end.at + 2 && written.numeral.tail == 2;
            written.rival = written.rival.or(may_be_code.then(|| (scaled(1.0, -exponent), 0.0)));
            // "Mil" is a thousand in Spanish and Portuguese.
            if let Some((other, _)) = SCALES.at(end.spaces()).filter(|_| language != Detected::EnglishProse) {
                written.rival = Some((scaled(1.0, other - exponent), 0.0));
            }
            (written.exponent, end) = (exponent, scale_end);
        } else if is_attached && matches!(end.peek(), Some('M' | 'B')) {
            (written.exponent, written.rival, end) = (exponent, Some((scaled(1.0, -exponent), 0.0)), scale_end);
        } else if is_attached && scale_end.at == end.at + 1 && scale_end.spaces().at_letter() {
            written.rival = Some((scaled(1.0, exponent), 0.0));
        }
    }
    end
}

/// Reads on through a currency, a percent sign or a trailing minus.
fn suffixes<'a>(written: &mut Written, mut end: Cursor<'a>) -> Cursor<'a> {
    if let Some(dash_end) = past_no_cents(end) {
        if let Some((_, large)) = written.numeral.both() {
            written.numeral = Numeral { tail: 3, separators: 1, ..Numeral::exactly(large) };
        }
        end = dash_end;
    }
    end = trailing_minus(written, end);
    let is_bare = written.numeral.separators == 0 && written.exponent == 0;
    let next =
        if written.exponent > 0 || end.gap().peek().is_some_and(char::is_lowercase) { end.gap() } else { end.spaces() };
    if let Some(percent_end) = PERCENT.past(next) {
        written.form = Form::Percent;
        return percent_end;
    }
    // Between two numbers, a currency belongs to the nearer. In "2 RM 5.00" it belongs to the one that looks like money.
    let is_ours = |(_, after): &(_, Cursor<'_>)| {
        let (own_gap, other_gap) = (next.at - end.at, after.spaces().at - after.at);
        let has_cents = (own_gap == 0 || next.peek().is_some_and(char::is_lowercase)) && loose_cents(*after).is_some();
        let is_likelier = if is_bare { has_cents } else { written.currency.is_none() && other_gap > 0 };
        !after.spaces().at_digit() || own_gap < other_gap || own_gap == other_gap && is_likelier
    };
    if let Some((code, currency_end)) = currency(next).filter(is_ours) {
        let read = written.currency.map_or(Some((code, currency_end)), |first| same_currency(first, next));
        (written.currency, end) = read.map_or((written.currency, end), |(code, end)| (Some(code), end));
    } else if let Some(cents_end) =
        CENTS.past(next).or(end.eat("p").filter(|end| !end.at_letter())).filter(|_| written.currency.is_none())
    {
        (written.exponent, written.rival, written.form, end) = (-2, Some((100.0, 0.0)), Form::Money, cents_end);
    }
    if let Some((code, code_end)) = added_code(written.currency, end) {
        (written.currency, end) = (Some(code), code_end);
    }
    if let Some((cents, cents_end)) = loose_cents(end)
        .filter(|_| written.currency.is_some() && written.exponent == 0 && [0, 3].contains(&written.numeral.tail))
    {
        let whole = written.numeral.both().map_or(written.numeral.under(DecimalMark::Point), |(_, large)| large);
        // In "19€99" the sign is the decimal mark.
        let is_exact = end.at_digit() && !written.currency_leads && !end.follows_letter();
        (written.numeral, end) =
            (Numeral { is_exact, ..Numeral::exactly(scaled(whole * 100.0 + cents, -2)) }, cents_end);
    }
    // Only a small unit has a price with three decimals.
    written.is_rate = RATE.past(end.spaces()).is_some_and(|end| PERIODS.at(end.spaces()).is_none());
    trailing_minus(written, end)
}

/// The ISO code that says which currency a sign is: "12,99$ CAD" or "$12.99 (AUD)".
fn added_code<'a>(sign: Option<&'static str>, end: Cursor<'a>) -> Option<(&'static str, Cursor<'a>)> {
    let next = end.maybe(" ");
    let (code, end) = same_currency(sign?, next.maybe("(")).filter(|_| next.maybe("(").at_letter())?;
    let end = if next.peek() == Some('(') { end.eat(")")? } else { end };
    (!end.spaces().at_digit()).then_some((code, end))
}

/// Cents that were in small type, or are spoken: "$42 99", "$119. 95", "12€50" or "12 quid 50".
fn loose_cents(here: Cursor<'_>) -> Option<(f64, Cursor<'_>)> {
    let (cents, end) = here.maybe(" ").maybe(".,").maybe(" ").digits(2..=2)?;
    let has_unit = end.spaces().at_letter() || PERCENT.at(end).is_some() || currency(end.spaces()).is_some();
    (!end.continues_with(".,:/-") && !has_unit).then_some((cents.into(), end))
}

/// "5.00-", which ends its line but for a currency.
fn trailing_minus<'a>(written: &mut Written, end: Cursor<'a>) -> Cursor<'a> {
    let is_last = |minus: &Cursor<'_>| currency(minus.spaces()).map_or(*minus, |(_, end)| end).at_line_end();
    let minus = end.eat("-").filter(|minus| written.numeral.tail == 2 && is_last(minus));
    written.is_negative |= minus.is_some();
    minus.unwrap_or(end)
}

/// Whether the digits are part of something such as `B-1001`, `4F2A` or `555-0100-12`.
fn is_in_code(start: Cursor<'_>, end: Cursor<'_>) -> bool {
    let mut before = start.before().chars().rev();
    let (previous, earlier) = (before.next(), before.next());
    let is_times = matches!(previous, Some('x' | 'X')) && !earlier.is_some_and(is_letter);
    let is_joined = previous.is_some_and(|c| "-_/".contains(c)) && earlier.is_some_and(is_letter);
    let has_unit =
        MEASURES.at(end).is_some() || COUNTERS.at(end).is_some() || end.peek().is_some_and(char::is_lowercase);
    let is_third_part = || {
        start.before()[..start.at - 1].trim_end_matches(is_digit).ends_with(|c| c == '-' || c == '/' || is_letter(c))
    };
    let goes_on = end.eat("-_").and_then(Cursor::peek).is_some_and(char::is_uppercase);
    let third_part = end.eat("-/").and_then(|next| next.digits(1..=9)).is_some_and(|(_, end)| end.continues_with("-/"));
    let is_long_run = || end.at - start.at > 4 && !start.text[start.to(end)].contains(['.', ',']);
    let is_later_part = start.continues_from("-")
        && (is_long_run() || end.continues_with("-") || is_third_part() || start.peek() == Some('0'));
    let code_leads = start.follows_letter() && !is_times || is_joined || start.continues_from("./_");
    let code_follows = end.at_letter() && !has_unit || end.continues_with("._") || goes_on || third_part;
    code_leads || is_later_part || code_follows
}

/// Shifts the decimal point without the rounding that multiplying brings.
pub fn scaled(value: f64, exponent: i32) -> f64 {
    if exponent == 0 { value } else { format!("{value}e{exponent}").parse().unwrap_or(value) }
}

impl Written {
    /// Only amounts count: "section 2.1" says nothing of the decimal mark.
    fn evidence(&self) -> Option<DecimalMark> {
        let is_amount =
            self.numeral.tail == 2 || self.numeral.separators > 1 || self.form != Form::Plain || self.exponent != 0;
        self.numeral.mark().filter(|_| is_amount && self.form != Form::Embedded)
    }

    /// Prices have two decimals, so three digits after a currency's usual separator are thousands.
    fn mark_by_currency(&self, grouped_by: DecimalMark) -> Option<DecimalMark> {
        let code = self.currency.filter(|code| decimals(code) <= 2 && !self.is_rate && self.exponent == 0)?;
        let is_usual = match grouped_by {
            DecimalMark::Point => self.currency_leads || !is_point_grouped(code),
            DecimalMark::Comma => is_point_grouped(code) && (!self.currency_leads || code != "EUR"),
        };
        (is_usual || decimals(code) == 0).then_some(grouped_by)
    }

    fn settle(self, range: Range<usize>, document: &Document) -> Number {
        let (mut value, mut other) = (self.numeral.under(DecimalMark::Point), None);
        if let Some((small, large)) = self.numeral.both() {
            let grouped_by = if value == large { DecimalMark::Point } else { DecimalMark::Comma };
            let evidence = document.decimal_mark();
            let evidence = self.mark_by_currency(grouped_by).map_or(evidence, |mark| evidence.and(mark));
            let by_prose = || {
                let is_usual = grouped_by == DecimalMark::Point || self.exponent != 0 || self.form == Form::Percent;
                let is_spelled = !self.is_rate
                    && self.currency.is_some()
                    && document.text()[range.clone()].ends_with('s')
                    && !document.is_foreign();
                (is_usual && (is_spelled || document.detected() == Detected::EnglishProse))
                    .then_some(DecimalMark::Point)
            };
            match evidence.or(|| document.conventions.mark.or_else(by_prose)) {
                Some(mark) => value = self.numeral.under(mark),
                None => other = Some(if value == large { small } else { large }),
            }
        }
        let finish = |value: f64| scaled(if self.is_negative { -value } else { value }, self.exponent);
        let value = finish(value);
        let other = other.map(finish).or(self.rival.map(|(times, plus)| super::tidy(value * times + plus)));
        Number { range, value, other, currency: self.currency, form: self.form, is_exact: self.numeral.is_exact }
    }
}
