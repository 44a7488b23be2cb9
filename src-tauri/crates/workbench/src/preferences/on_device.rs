//! The on-device models: downloads that a person starts, and folders of their own.

use std::collections::HashMap;
use std::path::Path;

use parking_lot::Mutex;
use readback_documents::Weights;
use readback_reader::local::LocalModel;
use readback_types::{Error, ModelKind, ModelRef, Result};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use super::ocr;
use crate::{Topic, Workbench};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OnDeviceModel {
    pub standard: LocalModel,
    /// The user's own folder, which is used in place of the standard weights.
    pub folder: Option<String>,
    pub downloading: bool,
}

/// By model: how to pause its download.
#[derive(Default)]
pub(crate) struct Downloads(Mutex<HashMap<String, CancellationToken>>);

impl Workbench {
    pub async fn on_device_models(&self) -> Result<Vec<OnDeviceModel>> {
        let describe = |standard: LocalModel| {
            let model: ModelRef = standard.model.parse()?;
            let kind = match model.id.as_str() {
                "classifier" => ModelKind::Classifier,
                "ocr" => ModelKind::Ocr,
                _ => ModelKind::Extractor,
            };
            let folder = Some(self.settings.endpoint(&model, kind)?.base_url).filter(|folder| !folder.is_empty());
            Ok(OnDeviceModel { downloading: self.downloads.0.lock().contains_key(&standard.model), folder, standard })
        };
        self.readers.on_device().status().into_iter().map(describe).collect()
    }

    /// Fails as cancelled when it is paused. A later one goes on from where it stopped.
    pub async fn download_model(&self, model: String) -> Result<()> {
        let pause = self.downloads.0.lock().entry(model.clone()).or_insert_with(|| self.stopping.child_token()).clone();
        self.events.changed(Topic::Settings);
        let outcome = pause.run_until_cancelled(self.readers.on_device().download(&model)).await;
        self.downloads.0.lock().remove(&model);
        self.events.changed(Topic::Settings);
        outcome.unwrap_or_else(|| Err(Error::cancelled()))
    }

    pub async fn pause_download(&self, model: String) -> Result<()> {
        self.downloads.0.lock().get(&model).inspect(|pause| pause.cancel());
        Ok(())
    }

    /// Deletes the standard weights. A user's own folder is left alone.
    pub async fn delete_download(&self, model: String) -> Result<()> {
        self.pause_download(model.clone()).await?;
        let outcome = self.readers.on_device().remove(&model).await;
        self.events.changed(Topic::Settings);
        outcome
    }

    pub async fn set_model_folder(&self, model: String, folder: Option<String>) -> Result<()> {
        if let Some(folder) = &folder {
            self.check_model_folder(&model, Path::new(folder))?;
        }
        let model: ModelRef = model.parse()?;
        self.change_settings(move |settings| settings.set_model_folder(&model.id, folder.as_deref())).await
    }

    pub(super) fn check_model_folder(&self, model: &str, folder: &Path) -> Result<()> {
        match model {
            ocr::MODEL => Weights::find(folder).map(drop),
            _ => self.readers.on_device().check_folder(model, folder),
        }
    }
}
