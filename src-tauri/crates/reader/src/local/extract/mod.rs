//! On-device extraction.
//!
//! For each field: find its `candidates`; let its `labels` decide where they can; otherwise have the answering model
//! point into the likeliest windows, have the NLI model check the best few, and weigh all the `evidence`.

mod addresses;
mod ask;
mod candidates;
mod chunks;
mod cues;
mod evidence;
mod figures;
mod fit;
mod labels;
mod names;
mod page;
mod pointing;
mod search;
mod shapes;
mod terms;

use std::sync::Arc;

use readback_types::{Error, ErrorCode, Fields, Result};
use tokio_util::sync::CancellationToken;

use self::candidates::Source;
use self::page::Page;
use self::search::{ROUNDS, Search};
use super::Chosen;
use crate::find::Document;
use crate::proposal::Proposals;

/// Text past this is left out.
const MAX_BYTES: usize = 4 << 20;

pub async fn extract(models: &Chosen<'_>, document: Arc<Document>, fields: &Fields) -> Result<Proposals> {
    let truncated = document.text().len() > MAX_BYTES;
    let (fields, stop) = (fields.clone(), CancellationToken::new());
    let _stop_when_dropped = stop.clone().drop_guard();
    let prepared = tokio::task::spawn_blocking(move || {
        let page = Page::new(&document.text()[..document.text().floor_char_boundary(MAX_BYTES)]);
        let source = Source { document: &document, page: &page, entries: &labels::entries(&page) };
        let searches: Vec<_> = fields
            .iter()
            .take_while(|_| !stop.is_cancelled())
            .map(|(name, spec)| Search::new(&source, name, spec))
            .collect();
        (document, page, searches)
    });
    let failed = |cause| Error::new(ErrorCode::Model, format!("The on-device extractor failed: {cause}."));
    let (document, page, mut searches) = prepared.await.map_err(failed)?;

    for windows in ROUNDS {
        let questions = searches.iter_mut().flat_map(|search| search.questions(&page, windows)).collect();
        let mut answers = models.answer(questions).await?.into_iter();
        searches.iter_mut().for_each(|search| search.take_answers(&page, &mut answers));
    }
    let statements = searches.iter_mut().flat_map(|search| search.statements(&page)).collect();
    let mut entailments = models.entail(statements).await?.into_iter();
    searches.iter_mut().for_each(|search| search.take_entailments(&page, &mut entailments));
    let claims: Vec<_> = searches.iter().flat_map(Search::claims).collect();
    let fields = searches.into_iter().map(|search| search.conclude(&claims, &document)).collect();
    Ok(Proposals { fields, truncated })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use readback_encoder::{Query, TokenScore};
    use readback_types::ReferenceDate;
    use serde_json::json;

    use super::*;
    use crate::local::words::tokens;

    const SCRAPS: &str = "Total~Order~Carrier~items~Address~Change~rounding~: ~:~：~=~ - ~|~\t~,~, ~. ~.~....~\n~\r\n~\\n~ ~ ~ ~#~\"~\
        {~}~(~)~*~- ~'s~12~42.10~$~%~B-1001~Nov 2~9 Elm St~Lot~Leeds LS1 4AB~Tern Inc~State~ of ~maybe ~é~İ~한~🧾~\u{a0}~\u{feff}~\
        a sentence that is long enough to wrap at the end of its line";

    /// Stands in for the answering model.
    fn point(Query { text, .. }: Query) -> Vec<TokenScore> {
        let score = |range: std::ops::Range<usize>| TokenScore {
            start: (range.start % 7) as f32,
            end: (range.end % 5) as f32,
            range,
        };
        tokens(&text, 0..text.len()).map(score).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_gives_picks_inside_it(scraps in prop::collection::vec(select(Vec::from_iter(SCRAPS.split('~'))), 0..60), copies in select(vec![1, 1, 1, 9])) {
            let text = scraps.concat().repeat(copies);
            let fields = json!({"total": "number", "date": "date", "order": "text", "carrier": "text", "address": "text",
                                "company": "text", "items": "list", "note": "text", "_": "text"});
            let document = Document::new(Arc::new(text.clone()), ReferenceDate::Given(Default::default()), None);
            let page = Page::new(&text);
            let source = Source { document: &document, page: &page, entries: &labels::entries(&page) };
            for (name, spec) in Fields::try_from(fields).unwrap().iter() {
                let mut search = Search::new(&source, name, spec);
                let answers: Vec<_> = search.questions(&page, 2).into_iter().map(point).collect();
                search.take_answers(&page, &mut answers.into_iter());
                search.statements(&page);
                let proposal = search.conclude(&[], &document);
                for range in proposal.picks.into_iter().chain(proposal.alternatives).flat_map(|pick| pick.range) {
                    prop_assert!(text.get(range).is_some_and(|words| !words.is_empty()));
                }
            }
        }
    }
}
