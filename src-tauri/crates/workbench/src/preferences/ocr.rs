//! Chooses who reads scans. It reads the settings each time, so a change counts from the next file.

use std::path::Path;
use std::sync::Arc;

use readback_documents::{Engines, FindEngines, Tesseract, Weights};
use readback_reader::Readers;
use readback_settings::Settings;
use readback_types::{Error, ErrorCode, ModelKind, OcrEngine, Result};

use crate::events::{Event, Events};
use crate::workbench::blocking;

pub(super) const MODEL: &str = "local/ocr";
pub(super) const INSTALL_TESSERACT: &str = "Install Tesseract (the package tesseract-ocr) so that it is on the PATH";

pub(crate) fn engine_finder(settings: Settings, readers: Arc<Readers>, events: Events) -> FindEngines {
    Arc::new(move || Box::pin(find_engines(settings.clone(), readers.clone(), events.clone())))
}

async fn find_engines(settings: Settings, readers: Arc<Readers>, events: Events) -> Result<Engines> {
    let preferences = settings.preferences()?;
    let tesseract = blocking(move || Tesseract::find(&preferences.ocr_languages)).await?;
    if preferences.ocr_engine == Some(OcrEngine::Tesseract) {
        return tesseract.map(Engines::Tesseract).ok_or_else(chosen_but_missing);
    }
    let folder = settings.endpoint(&MODEL.parse()?, ModelKind::Ocr)?.base_url;
    if !folder.is_empty() {
        return Ok(Engines::PpOcr(blocking(move || Weights::find(Path::new(&folder))).await?, tesseract));
    }
    match (readers.on_device().ocr_graphs().await, tesseract) {
        (Ok([detector, recogniser]), tesseract) => Ok(Engines::PpOcr(Weights { detector, recogniser }, tesseract)),
        (Err(error), _) if preferences.ocr_engine.is_some() => Err(error),
        (Err(error), Some(tesseract)) => {
            events.emit(Event::OcrStandsIn { cause: error.message });
            Ok(Engines::Tesseract(tesseract))
        }
        (Err(error), None) => Err(error.during(format!("{INSTALL_TESSERACT}, or get {MODEL}"))),
    }
}

pub(super) fn chosen_but_missing() -> Error {
    let next = format!("{INSTALL_TESSERACT}, or remove that setting.");
    Error::new(ErrorCode::Settings, format!("ocrEngine in settings.json names Tesseract, which is missing. {next}"))
}
