//! What a chat model needs in order to act as a reader.

use readback_reader::{ChatAids, PagePicture};
use readback_types::{Endpoint, ModelKind, ModelRef, Result, Source};

use crate::run::Run;

/// Of a longer scan, the later pages are sent as text alone.
const MOST_PICTURES: usize = 10;
/// In pixels. Small print is legible, and providers scale a wider page down.
const PICTURE_WIDTH: u32 = 1400;

/// `None` unless `reader` is a chat model. `kind` is the job that it is given.
pub(super) async fn gather(run: &Run, reader: &Endpoint, kind: ModelKind, source: &Source) -> Result<Option<ChatAids>> {
    if reader.model.kind != ModelKind::Chat {
        return Ok(None);
    }
    let is_extracting = kind == ModelKind::Extractor;
    let on_device = ModelRef::new("local", if is_extracting { "extractor" } else { "classifier" });
    let on_device = run.endpoint(&on_device, kind).await?;
    let sees_images = reader.model.input.iter().any(|input| input == "image");
    let pictures = if is_extracting && sees_images { scanned_pages(run, source).await? } else { Vec::new() };
    Ok(Some(ChatAids { on_device, pictures }))
}

async fn scanned_pages(run: &Run, source: &Source) -> Result<Vec<PagePicture>> {
    let pages: Vec<_> = source.layout.pages.iter().filter(|page| page.ocr.is_some()).take(MOST_PICTURES).collect();
    if pages.is_empty() {
        return Ok(Vec::new());
    }
    let (file, mut pictures) = (run.workbench.file_of(source).await?, Vec::new());
    for page in pages {
        let image = run.workbench.files.picture(&file, page, PICTURE_WIDTH).await?;
        pictures.push(PagePicture { range: page.range.clone(), image });
    }
    Ok(pictures)
}
