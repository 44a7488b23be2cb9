//! Compares a value's label with what a field asks for.

use super::ask::{Ask, Shape};
use super::labels::{Entry, Label};
use super::terms::{Terms, listed, meet};

/// How the label of one place compares with the field.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// It says what the field says, no more and no less.
    pub is_exact: bool,
    /// It says all that the field says, and perhaps more.
    pub covers: bool,
    /// The share of its terms that the field has too.
    pub overlap: f64,
    pub is_set_out: bool,
    /// It names something, and nothing that the field names.
    pub is_other: bool,
    /// It names another kind of code, which rules the value out.
    pub is_other_code: bool,
    /// It gives only the type, as "Date:" does.
    pub is_generic: bool,
    /// It narrows the field to something else, as "tax" and "previous" do.
    pub is_narrowed: bool,
    /// It marks the last word on a figure, as "grand" and "payable" do.
    pub is_final: bool,
    /// The words after the value name the field.
    pub is_named_after: bool,
    /// The next word names something else, as in "6 bottles".
    pub counts_other: bool,
    /// It is the change from a cash payment.
    pub is_change: bool,
}

impl Fit {
    pub fn of(ask: &Ask, label: &Label) -> Self {
        let narrowing = listed!(
            "sub subtotal excluding before tax quantity items discount savings change tendered cash previous old \
             original last per unit each deposit shipping points minimum maximum"
        );
        let kinds_of_code =
            listed!("order invoice customer account po tracking case serial policy claim phone fax sku tax");
        let is_due = label.is_coming && meet(ask.implied, listed!("date")) && ask.core(&ask.all) == *listed!("due");
        let said = if is_due { listed!("due").clone() } else { ask.core(&label.terms) };
        let extra: Terms = &said - &ask.all;
        let (name, meaning) = (ask.core(&ask.name), ask.core(&ask.meaning));
        // A description can narrow a name, as in `total`: "the total before tax".
        let name_suffices = !ask.name.is_subset(ask.implied) && !meet(&(&meaning - &name), narrowing);
        let wordings =
            || [Some(&meaning), name_suffices.then_some(&name)].into_iter().flatten().filter(|terms| !terms.is_empty());
        let shared = said.len() - extra.len();
        let includes = meet(&said, listed!("including after"));
        // "Three tickets" is no fare per ticket.
        let is_named_after = meet(&label.after, if ask.is_money { &ask.name } else { &ask.all });
        Self {
            is_exact: extra.is_empty() && !label.is_row && wordings().any(|wording| wording.is_subset(&said)),
            covers: wordings().any(|wording| wording.is_subset(&(&label.terms | &said))),
            overlap: shared as f64 / said.len().max(1) as f64,
            is_set_out: label.is_set_out,
            is_other: shared == 0 && !said.is_empty() && !ask.is_plain(),
            is_narrowed: meet(&extra, narrowing) && !includes && (shared > 0 || label.is_set_out),
            is_other_code: shared == 0
                && (ask.shape == Shape::Code && !ask.is_plain() && meet(&said, kinds_of_code)
                    || ask.shape == Shape::Phone && meet(&said, kinds_of_code)),
            is_generic: label.is_set_out && !label.terms.is_empty() && label.terms.is_subset(ask.implied),
            is_final: meet(&label.terms, listed!("grand final pay rounded net nett due including new revised"))
                && shared > 0,
            is_named_after,
            counts_other: label.has_noun && !is_named_after,
            is_change: meet(&said, listed!("change")),
        }
    }

    pub fn of_entry(ask: &Ask, entry: &Entry) -> Self {
        Self::of(ask, &Label { terms: entry.label.clone(), is_set_out: true, ..Label::default() })
    }

    pub fn is_last_word(&self) -> bool {
        self.is_final && self.is_set_out && !self.is_narrowed
    }

    /// Enough to order places and candidates before the models have spoken.
    pub fn rank(&self) -> f64 {
        let count = |flags: &[bool]| flags.iter().filter(|flag| **flag).count() as f64;
        2.0 * (self.overlap + count(&[self.is_exact, self.covers, self.is_final, self.is_named_after]))
            - 4.0 * count(&[self.is_narrowed])
    }
}
