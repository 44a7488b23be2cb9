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
        ("円|yen|jp¥|日元", "JPY"),
        ("元|yuan|rmb|cn¥|人民币", "CNY"),
        ("e£|egyptian pounds", "EGP"), ("singapore dollars", "SGD"), ("hong kong dollars|港元|港币", "HKD"),
        ("new zealand dollars", "NZD"), ("lei", "RON"), ("forint", "HUF"),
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
        ("hundred|百|백", 2),
        ("thousand|thousands|grand|tsd|tsd.|tausend|mila|tys|tys.|tusen|ribu|rb|тыс|тыс.|тысяч|тысячи|千|천", 3),
        ("万|萬|만", 4),
        ("hundred thousand|lakh|lakhs|lac|lacs|十万", 5),
        ("million|millions|mln|mn|mio|mio.|millionen|millones|millón|milioni|milione|milhões|milhão|miljoen|miljoner|millioner|\
          milionów|miliony|milyon|juta|млн|миллион|миллиона|миллионов|百万|백만", 6),
        ("crore|crores|千万|천만", 7),
        ("hundred million|億|亿|억", 8),
        ("billion|billions|bn|bln|mrd|mrd.|mld|milliarde|milliarden|milliard|milliards|miliardi|miljard|miljarder|milyar|\
          mil millones|bilhões|bilhão|млрд|миллиарда|миллиардов", 9),
        ("trillion|trillions|trn|billionen|billones|billón|兆", 12),
    ]
);
lexicon!(pub PERCENT = "%|％|percent|per cent|pct|prozent|pour cent|por ciento");
lexicon!(pub CENTS = "¢|cent|cents|cts|ct|pence");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Mass,
    Length,
    Volume,
    Time,
    /// Units that are told apart and never converted, as a ton or a gigabyte has several sizes. The size is a mere tag.
    Other,
}

lexicon!(
    /// In grams, metres, litres and seconds.
    pub MEASURES: (Dimension, f64) = [
        ("mg|milligrams", (Dimension::Mass, 0.001)),
        ("g|gr|gram|grams|gramm", (Dimension::Mass, 1.0)),
        ("kg|kgs|kilo|kilos|kilogram|kilograms", (Dimension::Mass, 1000.0)),
        ("tonne|tonnes", (Dimension::Mass, 1e6)),
        ("oz|ounce|ounces", (Dimension::Mass, 28.349523125)),
        ("lb|lbs|pound|pounds", (Dimension::Mass, 453.59237)),
        ("mm|millimetres|millimeters", (Dimension::Length, 0.001)),
        ("cm|centimetres|centimeters", (Dimension::Length, 0.01)),
        ("m|metre|metres|meter|meters", (Dimension::Length, 1.0)),
        ("km|kilometres|kilometers", (Dimension::Length, 1000.0)),
        ("inch|inches", (Dimension::Length, 0.0254)),
        ("yd|yard|yards", (Dimension::Length, 0.9144)),
        ("ft|foot|feet", (Dimension::Length, 0.3048)),
        ("mi|mile|miles", (Dimension::Length, 1609.344)),
        ("ml|millilitres|milliliters", (Dimension::Volume, 0.001)),
        ("cl", (Dimension::Volume, 0.01)),
        ("l|litre|litres|liter|liters", (Dimension::Volume, 1.0)),
        ("ms|milliseconds", (Dimension::Time, 0.001)),
        ("sec|secs|seconds", (Dimension::Time, 1.0)),
        ("mins|minute|minutes", (Dimension::Time, 60.0)),
        ("hr|hrs|hour|hours", (Dimension::Time, 3600.0)),
        ("day|days", (Dimension::Time, 86_400.0)),
        ("week|weeks", (Dimension::Time, 604_800.0)),
    ]
    .into_iter()
    .chain(UNCONVERTED.split(' ').zip(1..).map(|(names, tag)| (names, (Dimension::Other, f64::from(tag)))))
);
const UNCONVERTED: &str = "ton|tons stone gal|gallon|gallons pint|pints °c|℃|celsius °f|℉|fahrenheit kb|kib mb|mib gb|gib tb|tib \
    mph km/h|kph kw kwh mwh month|months year|years bps %|percent";
