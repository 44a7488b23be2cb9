//! A source's pages as Review shows them: their pictures, and the words on them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use readback_documents::File;
use readback_types::{Error, Gap, Image, OcrEngine, Page, Rect, Result, Source, SourceId, Span};
use serde::Serialize;
use tokio::sync::OnceCell;
use ts_rs::TS;

use crate::Workbench;

/// The document on the screen, the next in the queue, and the one before.
const KEPT_OPEN: usize = 3;
const WIDEST_PICTURE: u32 = 4000;

/// What there is to a source beside its text.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Outline {
    pub pages: Vec<PageOutline>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PageOutline {
    /// Its text.
    pub span: Span,
    pub width: f32,
    pub height: f32,
    pub ocr: Option<OcrEngine>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PageWord {
    pub text: String,
    pub span: Span,
    pub bounds: Rect,
}

/// The sources that were last looked at. A long one takes too long to load for each step through its fields.
#[derive(Default)]
pub(crate) struct OpenSources(Mutex<VecDeque<(SourceId, Slot)>>);

/// Shared by all who ask while it loads.
type Slot = Arc<OnceCell<Arc<OpenSource>>>;

struct OpenSource {
    source: Source,
    outline: Outline,
    file: OnceCell<File>,
}

impl OpenSource {
    fn page(&self, index: usize) -> Result<&Page> {
        let page = self.source.layout.pages.get(index);
        page.ok_or_else(|| Error::not_found(format!("This document has no page {}.", index + 1)))
    }
}

/// Turns ranges of bytes, which come in order, into spans. It starts at a byte whose code point is known.
fn spans_from(text: &str, (mut byte, mut code_point): (usize, usize)) -> impl FnMut(&Range<usize>) -> Span {
    let mut advance = move |to: usize| {
        code_point += text.get(byte..to).map_or(0, |passed| passed.chars().count());
        byte = byte.max(to);
        code_point
    };
    move |range| Span(advance(range.start), advance(range.end))
}

fn outline(source: &Source) -> Outline {
    let mut span_of = spans_from(&source.text, (0, 0));
    let outline =
        |page: &Page| PageOutline { span: span_of(&page.range), width: page.width, height: page.height, ocr: page.ocr };
    Outline { pages: source.layout.pages.iter().map(outline).collect(), gaps: source.gaps.clone() }
}

impl Workbench {
    async fn open_to_view(&self, id: SourceId) -> Result<Arc<OpenSource>> {
        let slot = {
            let mut open = self.open_sources.0.lock();
            let known = open.iter().position(|(open, _)| *open == id).and_then(|place| open.remove(place));
            let slot = known.map(|(_, slot)| slot).unwrap_or_default();
            open.push_front((id, slot.clone()));
            open.truncate(KEPT_OPEN);
            slot
        };
        let load = async || {
            let (source, _) = self.store.source(id).await?;
            Ok(Arc::new(OpenSource { outline: outline(&source), source, file: OnceCell::new() }))
        };
        slot.get_or_try_init(load).await.cloned()
    }

    pub(super) async fn outline(&self, source: SourceId) -> Result<Outline> {
        if !self.store.was_read_from_file(source).await? {
            return Ok(Outline::default());
        }
        Ok(self.open_to_view(source).await?.outline.clone())
    }

    /// In reading order. `page` counts from 0.
    pub async fn page_words(&self, source: SourceId, page: usize) -> Result<Vec<PageWord>> {
        let open = self.open_to_view(source).await?;
        let (range, text) = (&open.page(page)?.range, &open.source.text);
        let mut span_of = spans_from(text, (range.start, open.outline.pages[page].span.0));
        let words = open.source.words_in(range).iter().map(|word| PageWord {
            text: text.get(word.range.clone()).unwrap_or_default().into(),
            span: span_of(&word.range),
            bounds: word.bounds,
        });
        Ok(words.collect())
    }

    /// Drawn from the bytes in the record, so the file itself may be gone. `width` is in pixels.
    pub async fn page_picture(&self, source: SourceId, page: usize, width: u32) -> Result<Image> {
        let open = self.open_to_view(source).await?;
        let file = open.file.get_or_try_init(|| self.file_of(&open.source)).await?;
        self.files.picture(file, open.page(page)?, width.clamp(1, WIDEST_PICTURE)).await
    }
}
