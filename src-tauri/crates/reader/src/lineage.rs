//! Which calls a reader's input came from.
//!
//! A script cuts and joins text freely, so the link is found from the words: runs of three words are
//! looked up in the results that had arrived by then. It is worked out when asked for, and costs a run nothing.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use aho_corasick::AhoCorasick;
use indexmap::IndexSet;
use readback_types::{CallId, Source, SourceId, json_leaves};

const PHRASE_WORDS: usize = 3;
/// How much of an input is searched for when none of its phrases is found.
const OPENING_BYTES: usize = 64;

/// A reader's call at its start, or any other at its end.
pub struct Moment {
    pub id: CallId,
    pub ms: f64,
}

/// A value too short for a phrase counts as one, whole.
fn phrases(text: &str, hasher: &RandomState) -> Vec<u64> {
    let mut phrases = Vec::new();
    for leaf in json_leaves(text) {
        let words: Vec<&str> = leaf.split_whitespace().collect();
        phrases.extend(words.windows(words.len().clamp(1, PHRASE_WORDS)).map(|phrase| hasher.hash_one(phrase)));
    }
    phrases
}

/// For each reader's call, the fewest earlier results that account for its input.
pub fn trace(readers: Vec<(Moment, &Source)>, mut results: Vec<(Moment, &Source)>) -> HashMap<CallId, Vec<CallId>> {
    if readers.is_empty() {
        return HashMap::new();
    }
    results.sort_by(|(a, _), (b, _)| a.ms.total_cmp(&b.ms));

    // Both map to places in `results`, in order of arrival.
    let hasher = RandomState::new();
    let inputs: Vec<Vec<u64>> = readers.iter().map(|(_, input)| phrases(&input.text, &hasher)).collect();
    let mut by_phrase: HashMap<u64, Vec<usize>> = inputs.iter().flatten().map(|phrase| (*phrase, Vec::new())).collect();
    let mut by_source: HashMap<SourceId, Vec<usize>> = HashMap::new();
    for (place, (_, result)) in results.iter().enumerate() {
        by_source.entry(result.content_id()).or_default().push(place);
        for phrase in phrases(&result.text, &hasher) {
            if let Some(places) = by_phrase.get_mut(&phrase).filter(|places| places.last() != Some(&place)) {
                places.push(place);
            }
        }
    }

    let (mut links, mut unlinked) = (HashMap::new(), Vec::new());
    for ((reader, input), phrases) in readers.into_iter().zip(inputs) {
        // Times are kept to the microsecond.
        let arrived = results.partition_point(|(call, _)| call.ms <= reader.ms + 0.002);
        let in_time = |places: &'_ Vec<usize>| places.partition_point(|place| *place < arrived);
        let mut holders: Vec<&[usize]> = match by_source.get(&input.content_id()).filter(|places| in_time(places) > 0) {
            Some(places) => vec![&places[..in_time(places)]],
            None => phrases.iter().map(|phrase| &by_phrase[phrase]).map(|places| &places[..in_time(places)]).collect(),
        };
        // The rarest phrases choose first, so that boilerplate adds no call of its own.
        holders.sort_by_key(|places| places.len());
        let mut chosen: Vec<usize> = Vec::new();
        for places in holders {
            if !chosen.iter().any(|place| places.binary_search(place).is_ok()) {
                chosen.extend(places.last());
            }
        }
        let text = input.text.trim();
        if chosen.is_empty() && !text.is_empty() {
            unlinked.push((reader.id, &text[..text.floor_char_boundary(OPENING_BYTES)], arrived));
        }
        let mut from: Vec<CallId> = chosen.into_iter().map(|place| results[place].0.id).collect();
        from.sort_unstable();
        links.insert(reader.id, from);
    }

    let pieces = IndexSet::from_iter(unlinked.iter().map(|(_, piece, _)| *piece));
    let holders = find_all(&pieces, results.iter().map(|(_, result)| result.text.as_str()));
    for (reader, piece, arrived) in unlinked {
        let places = &holders[pieces.get_index_of(piece).unwrap_or_default()];
        let latest = places[..places.partition_point(|place| *place < arrived)].last();
        links.insert(reader, Vec::from_iter(latest.map(|place| results[*place].0.id)));
    }
    links
}

/// For each piece, such as one cell of a row, the places of the texts that hold it.
fn find_all<'a>(pieces: &IndexSet<&str>, texts: impl Iterator<Item = &'a str>) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); pieces.len()];
    let Ok(finder) = AhoCorasick::new(pieces) else { return holders };
    for (place, text) in texts.enumerate() {
        for found in finder.find_overlapping_iter(text) {
            let places = &mut holders[found.pattern()];
            if places.last() != Some(&place) {
                places.push(place);
            }
        }
    }
    holders
}
