//! On-device extraction.
//!
//! For each field: find its `candidates`; let its `labels` decide where they can; otherwise have the answering model
//! point into the likeliest windows, have the NLI model check the best few, and weigh all the `evidence`.

mod ask;
mod candidates;
mod evidence;
mod labels;
mod page;
mod pointing;
mod search;
mod shapes;
mod terms;

use std::sync::Arc;

use readback_types::{Error, ErrorCode, Fields, Result};

use self::candidates::Source;
use self::page::Page;
use self::search::Search;
use super::Chosen;
use crate::find::Document;
use crate::proposal::Proposals;

/// Text past this is left out.
const MAX_BYTES: usize = 4 << 20;

pub async fn extract(models: &Chosen<'_>, document: Arc<Document>, fields: &Fields) -> Result<Proposals> {
    let truncated = document.text().len() > MAX_BYTES;
    let fields = fields.clone();
    let prepared = tokio::task::spawn_blocking(move || {
        let page = Page::new(&document.text()[..document.text().floor_char_boundary(MAX_BYTES)]);
        let source = Source { document: &document, page: &page, entries: &labels::entries(&page) };
        let searches: Vec<_> = fields.iter().map(|(name, spec)| Search::new(&source, name, spec)).collect();
        (page, searches, document.is_foreign())
    });
    let failed = |cause| Error::new(ErrorCode::Model, format!("The on-device extractor failed: {cause}."));
    let (page, mut searches, is_foreign) = prepared.await.map_err(failed)?;

    let mut answers = models.answer(searches.iter().flat_map(Search::questions).collect()).await?.into_iter();
    let statements = searches.iter_mut().flat_map(|search| search.take_answers(&page, &mut answers)).collect();
    let mut entailments = models.entail(statements).await?.into_iter();
    let fields = searches.into_iter().map(|search| search.conclude(&mut entailments, is_foreign)).collect();
    Ok(Proposals { fields, truncated })
}
