//! A value as a person would write it, wherever one is shown or searched.

use readback_types::{FieldType, Question};
use serde_json::Value;

use crate::Asked;
use crate::table::{count_rows, rows_of};

const WITHOUT_CENTS: [&str; 4] = ["¥", "JPY", "₩", "KRW"];

/// The amount and the currency, if the value is money and nothing more.
pub(crate) fn as_money(value: &Value) -> Option<(f64, &str)> {
    let money = value.as_object().filter(|money| money.len() == 2)?;
    let currency = money.get("currency").filter(|currency| currency.is_null() || currency.is_string())?;
    Some((money.get("amount")?.as_f64()?, currency.as_str().unwrap_or_default()))
}

/// `$128.00` or `42.10 EUR`. It never rounds.
fn money_text(amount: f64, currency: &str) -> String {
    let (sign, with_cents) = (if amount < 0.0 { "-" } else { "" }, format!("{:.2}", amount.abs()));
    let is_exact = with_cents.parse::<f64>() == Ok(amount.abs());
    let digits = if is_exact && !WITHOUT_CENTS.contains(&currency) { with_cents } else { amount.abs().to_string() };
    let is_symbol = currency.chars().count() == 1 && !currency.starts_with(char::is_alphabetic);
    if is_symbol { format!("{sign}{currency}{digits}") } else { format!("{sign}{digits} {currency}").trim().into() }
}

/// Nothing is empty.
pub fn value_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
        Value::Array(items) => {
            let items = Vec::from_iter(items.iter().map(value_text));
            if items.iter().any(|item| item.contains(';')) { value.to_string() } else { items.join("; ") }
        }
        Value::Object(_) => as_money(value).map_or_else(|| value.to_string(), |money| money_text(money.0, money.1)),
    }
}

/// As [`value_text`]. Of a table, the number of its rows.
pub fn brief_text(value: &Value) -> String {
    rows_of(value).map_or_else(|| value_text(value), count_rows)
}

impl Asked {
    /// What a scale question calls this level.
    pub(crate) fn level_name(&self, value: &Value) -> Option<String> {
        let Self::Question(Question::Score { criteria, .. }) = self else { return None };
        criteria.get(value.as_u64()? as usize).map(value_text)
    }

    /// As [`brief_text`], with a duration's unit or a level's name.
    pub fn describe(&self, value: &Value) -> String {
        let text = brief_text(value);
        match self {
            Self::Field(spec) if spec.kind == FieldType::Duration && !value.is_null() => {
                format!("{text} {}", spec.unit.as_deref().unwrap_or("seconds"))
            }
            _ => self.level_name(value).map(|name| format!("{text} · {name}")).unwrap_or(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn money_has_its_cents_and_is_never_rounded() {
        let money = |amount: f64, currency| super::value_text(&json!({"amount": amount, "currency": currency}));
        let texts = [money(-128.0, Some("$")), money(42.1, Some("EUR")), money(900.0, Some("JPY")), money(1.005, None)];
        assert_eq!(texts, ["-$128.00", "42.10 EUR", "900 JPY", "1.005"]);
    }
}
