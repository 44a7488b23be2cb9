//! On-device extraction.
//!
//! The source's `labels` are found once. For each field, the proposers in `propose` give `candidates`, and `rank` weighs
//! their clues against "the source does not say". Only where that leaves doubt does the answering model point into the
//! likeliest windows, and the NLI model check the best few, before they are weighed again.

mod candidates;
mod conclude;
mod labels;
mod page;
mod places;
mod propose;
mod rank;
mod search;
mod wording;

use std::sync::Arc;

use readback_types::{Error, ErrorCode, FieldType, Fields, Result};
use tokio_util::sync::CancellationToken;

use self::labels::Labels;
use self::page::Page;
pub use self::places::{Reviewed, study};
pub use self::rank::{Clue, Clues, Weights};
use self::search::ROUNDS;
pub use self::search::{Contender, Search};
use super::Passes;
use crate::find::Document;
use crate::glossary::list;
use crate::intent::Intent;
use crate::local::words::has_digit;
use crate::proposal::Proposals;

/// Text past this is left out.
const MAX_BYTES: usize = 4 << 20;
/// The most words of a source that is a value more than a message: with no digit, and with one.
const FRAGMENT_WORDS: [usize; 2] = [2, 10];

/// A source, with what all its fields share.
pub struct Source {
    document: Arc<Document>,
    page: Page,
    labels: Labels,
}

impl Source {
    fn new(document: Arc<Document>) -> Self {
        let text = document.text();
        let page = Page::new(&text[..text.floor_char_boundary(MAX_BYTES)]);
        let labels = Labels::new(&page, text, &document.source().layout);
        Self { document, page, labels }
    }

    /// It is a few words around a figure, such as "from $59", and the field is just a price or a date.
    fn is_fragment(&self, intent: &Intent) -> bool {
        let text = self.page.text.as_str();
        self.page.is_brief
            && text.split_whitespace().count() <= FRAGMENT_WORDS[usize::from(has_digit(text))]
            && !list("sentence_words").is_in(text)
            && intent.name.is_subset(&list("bare_fields").terms)
            && (intent.is_money || intent.kind == FieldType::Date)
    }
}

/// The reading of one source. The fit takes the same steps as the product, with weights of its own.
pub struct Reading {
    source: Source,
    pub searches: Vec<Search>,
}

pub(super) async fn extract(models: &impl Passes, document: Arc<Document>, fields: &Fields) -> Result<Proposals> {
    let (fields, stop) = (fields.clone(), CancellationToken::new());
    let _stop_when_dropped = stop.clone().drop_guard();
    let failed = |cause| Error::new(ErrorCode::Model, format!("The on-device extractor failed: {cause}."));
    let mut reading =
        tokio::task::spawn_blocking(move || Reading::start(document, &fields, &stop)).await.map_err(failed)?;
    reading.consult(models, Weights::fitted()).await?;
    Ok(reading.conclude())
}

/// With whether each field is settled so, or the models would have been asked.
pub(crate) fn without_models(document: Arc<Document>, fields: &Fields) -> (Proposals, Vec<bool>) {
    let mut reading = Reading::start(document, fields, &CancellationToken::new());
    reading.weigh(Weights::fitted());
    reading.searches.iter_mut().for_each(|search| search.consult_if_in_doubt(&reading.source));
    (reading.conclude(), reading.searches.iter().map(|search| !search.has_consulted).collect())
}

impl Reading {
    /// Finds the candidates and clues that need no model.
    pub fn start(document: Arc<Document>, fields: &Fields, stop: &CancellationToken) -> Self {
        let source = Source::new(document);
        let fields = fields.iter().take_while(|_| !stop.is_cancelled());
        Self { searches: fields.map(|(name, spec)| Search::new(&source, name, spec)).collect(), source }
    }

    /// Weighs each field alone, and then against the others.
    pub fn weigh(&mut self, weights: &Weights) {
        self.searches.iter_mut().for_each(|search| search.weigh(weights, &[]));
        let claims: Vec<_> = self.searches.iter().flat_map(Search::claims).collect();
        self.searches.iter_mut().for_each(|search| search.weigh(weights, &claims));
    }

    /// Weighs the fields, has the models read for those in doubt, and weighs them again.
    pub async fn consult(&mut self, models: &impl Passes, weights: &Weights) -> Result<()> {
        self.weigh(weights);
        let Self { source, searches } = self;
        searches.iter_mut().for_each(|search| search.consult_if_in_doubt(source));
        for windows in ROUNDS {
            let questions = searches.iter_mut().flat_map(|search| search.questions(source, windows)).collect();
            let mut answers = models.answer(questions).await?.into_iter();
            searches.iter_mut().for_each(|search| search.take_answers(source, &mut answers));
        }
        // What is checked goes by the first guesses, so that a new fit asks the models nothing new.
        searches.iter_mut().for_each(|search| search.weigh(Weights::guessed(), &[]));
        let statements = searches.iter_mut().flat_map(|search| search.statements(source)).collect();
        let mut entailments = models.entail(statements).await?.into_iter();
        searches.iter_mut().for_each(|search| search.take_entailments(source, &mut entailments));
        self.weigh(weights);
        Ok(())
    }

    pub fn conclude(&self) -> Proposals {
        let fields = self.searches.iter().map(|search| conclude::conclude(&self.source, search)).collect();
        Proposals { fields, truncated: self.source.document.text().len() > MAX_BYTES }
    }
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

    const SCRAPS: &str = "Total~Order~Carrier~items~Address~Change~rounding~: ~:~：~=~ - ~|~\t~,~, ~. ~.~....~\n~\r\n~\\n~ ~ ~ ~#~\"~{\"total\":~[~]~\
        {~}~(~)~*~- ~'s~12~42.10~$~%~B-1001~Nov 2~9 Elm St~Lot~Leeds LS1 4AB~Tern Inc~State~ of ~maybe ~é~İ~한~🧾~\u{a0}~\u{feff}~\
        a sentence that is long enough to wrap at the end of its line";

    struct StandIn;

    impl Passes for StandIn {
        async fn answer(&self, queries: Vec<Query>) -> Result<Vec<Vec<TokenScore>>> {
            Ok(queries.into_iter().map(point).collect())
        }

        async fn entail(&self, queries: Vec<Query>) -> Result<Vec<f64>> {
            Ok(vec![0.0; queries.len()])
        }
    }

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
            let mut reading = Reading::start(Arc::new(document), &Fields::try_from(fields).unwrap(), &CancellationToken::new());
            futures::executor::block_on(reading.consult(&StandIn, Weights::fitted())).unwrap();
            for proposal in reading.conclude().fields {
                for range in proposal.picks.into_iter().chain(proposal.alternatives).flat_map(|pick| pick.range) {
                    prop_assert!(text.get(range).is_some_and(|words| !words.is_empty()));
                }
            }
        }
    }
}
