//! The telling words of a label or a field, reduced so that different wordings compare equal.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use crate::local::words::words;

pub type Terms = BTreeSet<String>;

/// Words that carry no topic.
const FILLER: &str = "a an the this that these those my our your his her their its it s we you i he she they us me \
    what which who whom whose when how is are was were be been being am do does did has have had will would shall \
    should can could may might must of in on at by for with and or as to from if so but than then there here \
    please pls much many still just also about around approx approximately roughly maybe probably comes came come \
    usd eur gbp aud cad chf inr jpy myr rm rs";

/// Each word on a line means the same as the first.
const SYNONYMS: &str = "number no nr num nbr # id
    reference ref
    quantity qty
    amount amt sum
    invoice inv
    order ord
    account acct
    phone telephone tel ph mobile cell
    delivery deliver delivered arrival arrive arrives arriving eta
    carrier courier
    due deadline
    customer client
    vendor supplier merchant seller
    company organisation organization business firm
    location venue where place
    tax vat gst
    price cost
    pay payable
    tracking trk waybill awb consignment
    including incl inclusive inc
    contained included includes
    excluding excl exclusive ex
    expiry expires expire expiration";

/// Words that tend to stand near each other, to find the part of a long text that speaks of a field.
const RELATED: &str = "carrier tracking delivery ship shipment parcel package dispatch sent
    total amount price fee balance deposit pay paid payment charge owe
    due pay later until expiry
    start effective begin commence dated
    end expiry terminate until
    jurisdiction law governed
    party parties between signed
    location address held room
    people person guests party passengers travellers travelers riders adults seats tickets attendees
    appointment reservation booking book reserve visit meeting";

pub fn related(to: &Terms) -> Terms {
    RELATED.lines().map(terms).filter(|group| meet(group, to)).flatten().collect()
}

static REDUCED: LazyLock<HashMap<&str, Option<&str>>> = LazyLock::new(|| {
    let synonyms = SYNONYMS.lines().flat_map(|line| {
        let first = line.split_whitespace().next();
        line.split_whitespace().map(move |word| (word, first))
    });
    FILLER.split_whitespace().map(|word| (word, None)).chain(synonyms).collect()
});

/// `word` is in lower case.
pub fn is_filler(word: &str) -> bool {
    REDUCED.get(word) == Some(&None)
}

/// `None` for filler. `word` is in lower case.
pub fn term(word: &str) -> Option<String> {
    let word = REDUCED.get(word).copied().unwrap_or(Some(word))?;
    let stem =
        ["ing", "ed", "es", "s", "e"].iter().find_map(|end| word.strip_suffix(end).filter(|stem| stem.len() > 2));
    Some(stem.unwrap_or(word).trim_end_matches('s').to_owned()).filter(|stem| !stem.is_empty())
}

pub fn terms(text: &str) -> Terms {
    words(text).join(" ").replace("purchase order", "po").split(' ').filter_map(term).collect()
}

/// Like [`terms`], but "Ship to" and "Ship from" differ.
pub fn label_terms(label: &str) -> Terms {
    if matches!(words(label).join(" ").as_str(), "bill to" | "billed to" | "sold to") {
        return terms("customer");
    }
    let direction = words(label).pop().filter(|word| word == "to" || word == "from");
    terms(label).into_iter().chain(direction).collect()
}

/// A fixed list of words, reduced at first use.
macro_rules! listed {
    ($list:expr) => {{
        static TERMS: std::sync::LazyLock<super::terms::Terms> =
            std::sync::LazyLock::new(|| super::terms::terms($list));
        &*TERMS
    }};
}
pub(super) use listed;

pub fn meet(a: &Terms, b: &Terms) -> bool {
    !a.is_disjoint(b)
}
