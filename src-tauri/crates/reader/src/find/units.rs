//! Currencies, scales and units of measure.

use super::cursor::Cursor;
use super::lexicon::lexicon;

const CODES: &str = "USD EUR GBP JPY CNY CHF CAD AUD NZD SGD HKD TWD MYR INR IDR THB PHP VND KRW SEK NOK DKK ISK PLN CZK \
    HUF BGN UAH ILS AED SAR QAR KWD BHD OMR JOD TND EGP ZAR NGN KES PKR BDT LKR BRL MXN ARS CLP BTC";
/// These are words too, so they count only in capitals.
const WORD_CODES: &str = "TRY PEN COP RUB RON MAD";

lexicon!(
    /// A sign or name that several currencies share stands for itself.
    CURRENCIES: &'static str = [
        ("$|＄|dollar|dollars|dlr|dlrs|bucks|dólares|ドル", "$"),
        ("€|euro|euros|ユーロ|欧元|евро", "EUR"),
        ("£|pounds sterling|pounds|pound|quid|stg|sterling", "GBP"),
        ("¥|￥", "¥"),
        ("円|yen", "JPY"),
        ("元|yuan|rmb|人民币", "CNY"),
        ("us$|us $|u.s.$|us dollars|u.s. dollars|u.s. dlrs|美元", "USD"),
        ("c$|ca$|can$|canadian dollars|canadian dlrs", "CAD"),
        ("a$|au$|australian dollars|australian dlrs", "AUD"),
        ("nz$", "NZD"), ("s$", "SGD"), ("hk$", "HKD"), ("nt$", "TWD"), ("mx$", "MXN"), ("r$|reais", "BRL"),
        ("₹|inr.", "INR"), ("rs|rs.|rupees", "Rs"), ("rm|ringgit", "MYR"), ("rp|rp.|rupiah", "IDR"),
        ("₩|원", "KRW"), ("₽|руб|руб.|рублей|roubles|rubles", "RUB"), ("₺|tl", "TRY"), ("₴|грн", "UAH"),
        ("₪", "ILS"), ("₫", "VND"), ("฿|baht", "THB"), ("₱", "PHP"), ("₦", "NGN"), ("zł|złotych", "PLN"), ("kč", "CZK"),
        ("kr|kr.|kronor|kroner", "kr"), ("sfr|swiss francs|franken", "CHF"), ("pesos", "pesos"), ("francs", "francs"),
    ]
    .into_iter()
    .chain(CODES.split_whitespace().chain(WORD_CODES.split(' ')).map(|code| (code, code)))
);

pub fn currency(here: Cursor<'_>) -> Option<(&'static str, Cursor<'_>)> {
    let (code, end) = CURRENCIES.at(here)?;
    let written = &here.text[here.to(end)];
    let is_word = written.eq_ignore_ascii_case(code) && written != code && WORD_CODES.contains(code);
    (!is_word).then_some((code, end))
}

/// Whether two currencies, as [`currency`] gives them, can be the same one.
pub fn may_be_same_currency(one: &str, other: &str) -> bool {
    let covers = |sign: &str, code: &str| match sign {
        "$" => "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP pesos".contains(code),
        "¥" => "JPY CNY".contains(code),
        "kr" => "SEK NOK DKK ISK".contains(code),
        "Rs" => "INR PKR LKR".contains(code),
        "pesos" => "MXN ARS CLP COP PHP".contains(code),
        "francs" => code == "CHF",
        _ => false,
    };
    one == other || covers(one, other) || covers(other, one)
}

lexicon!(
    /// Powers of ten.
    pub SCALES: i32 = [
        ("hundred", 2),
        ("thousand|thousands|tsd|tsd.|tausend|mila|тыс|тыс.|千", 3),
        ("万|萬|만", 4),
        ("lakh|lakhs|lac|lacs", 5),
        ("million|millions|mln|mn|mio|mio.|millionen|millones|millón|milioni|milione|milhões|milhão|miljoen|млн|百万", 6),
        ("crore|crores|千万", 7),
        ("億|亿|억", 8),
        ("billion|billions|bn|bln|mrd|mrd.|mld|milliarde|milliarden|milliard|milliards|miliardi|miljard|bilhões|млрд", 9),
        ("trillion|trillions|trn|兆", 12),
    ]
);
lexicon!(pub PERCENT = "%|％|percent|per cent|pct|prozent|pour cent|por ciento");
lexicon!(pub CENTS = "¢|cent|cents|cts|ct|pence");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Mass,
    Length,
    Volume,
}

lexicon!(
    /// In grams, metres and litres.
    pub MEASURES: (Dimension, f64) = [
        ("mg|milligrams", (Dimension::Mass, 0.001)),
        ("g|gram|grams|gramm", (Dimension::Mass, 1.0)),
        ("kg|kgs|kilo|kilos|kilogram|kilograms", (Dimension::Mass, 1000.0)),
        ("tonne|tonnes", (Dimension::Mass, 1e6)),
        ("oz|ounce|ounces", (Dimension::Mass, 28.349523125)),
        ("lb|lbs|pound|pounds", (Dimension::Mass, 453.59237)),
        ("mm|millimetres|millimeters", (Dimension::Length, 0.001)),
        ("cm|centimetres|centimeters", (Dimension::Length, 0.01)),
        ("m|metre|metres|meter|meters", (Dimension::Length, 1.0)),
        ("km|kilometres|kilometers", (Dimension::Length, 1000.0)),
        ("inch|inches", (Dimension::Length, 0.0254)),
        ("ft|foot|feet", (Dimension::Length, 0.3048)),
        ("mi|mile|miles", (Dimension::Length, 1609.344)),
        ("ml|millilitres|milliliters", (Dimension::Volume, 0.001)),
        ("cl", (Dimension::Volume, 0.01)),
        ("l|litre|litres|liter|liters", (Dimension::Volume, 1.0)),
    ]
);
