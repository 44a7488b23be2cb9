//! The on-device extractor and classifier. `docs/on-device.md` describes the method and its measured quality.

mod classify;
pub mod extract;
pub(crate) mod grammar;
pub(crate) mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use readback_encoder::{Claims, Job, Models, Query, Release, TokenScore};
use readback_types::{Classification, Endpoint, Error, Fields, Result};
use serde::Serialize;
use ts_rs::TS;

use crate::find::Document;
use crate::proposal::Proposals;
use crate::{ClassifyRequest, DownloadProgress, Kept, Progress};

/// One of the standard models. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LocalModel {
    /// `local/extractor`, `local/classifier` or `local/ocr`. The extractor checks its answers with the classifier's model.
    pub model: String,
    pub repository: String,
    pub revision: String,
    pub licence: String,
    /// The whole download.
    pub size: u64,
    pub downloaded: u64,
    /// The download and its quantised copy.
    pub on_disk: u64,
    /// Whether it runs with no network.
    pub ready: bool,
}

pub struct OnDevice {
    models: Models,
}

impl OnDevice {
    /// Touches neither disk nor network. `cache_dir` is used only if the Hugging Face cache cannot be written.
    pub fn new(cache_dir: PathBuf, progress: Progress) -> Self {
        let report = move |job, done| {
            progress(DownloadProgress { model: model_name(job).to_owned(), done, total: Release::size(job) });
        };
        Self { models: Models::new(cache_dir, Box::new(report)) }
    }

    pub async fn extract(
        &self,
        endpoint: &Endpoint,
        document: Arc<Document>,
        fields: &Fields,
        kept: &Kept,
    ) -> Result<Proposals> {
        let read = |fields| async move { extract::extract(&self.chosen(endpoint, kept), document, &fields).await };
        Proposals::without_tables(fields, read).await
    }

    pub async fn classify(&self, endpoint: &Endpoint, request: &ClassifyRequest) -> Result<Classification> {
        classify::classify(&self.chosen(endpoint, &request.kept), request).await
    }

    pub fn status(&self) -> Vec<LocalModel> {
        let describe = |job| {
            let (releases, status) = (Release::of(job), self.models.status(job));
            let listed = |part: fn(&Release) -> &str| Vec::from_iter(releases.iter().map(part)).join(", ");
            LocalModel {
                model: model_name(job).to_owned(),
                repository: listed(|release| release.repository),
                revision: listed(|release| release.revision),
                licence: releases[0].licence.to_owned(),
                size: Release::size(job),
                downloaded: status.downloaded,
                on_disk: status.on_disk,
                ready: status.ready,
            }
        };
        Job::ALL.map(describe).into()
    }

    /// Dropping the future pauses the download.
    pub async fn download(&self, model: &str) -> Result<()> {
        self.models.download(job_of(model)?).await
    }

    /// The files of the standard OCR model's detector and recogniser, which are fetched if need be.
    pub async fn ocr_graphs(&self) -> Result<[PathBuf; 2]> {
        self.models.ocr_graphs().await
    }

    pub async fn remove(&self, model: &str) -> Result<()> {
        self.models.remove(job_of(model)?).await
    }

    /// Whether `folder` holds weights that can take the place of the standard `model`.
    pub fn check_folder(&self, model: &str, folder: &Path) -> Result<()> {
        let other =
            || Error::invalid(format!("{} holds a model for the other job, not for {model}.", folder.display()));
        readback_encoder::find_model(folder, job_of(model)?)?.map(drop).ok_or_else(other)
    }

    fn chosen<'a>(&'a self, endpoint: &'a Endpoint, kept: &'a Kept) -> Chosen<'a> {
        let own_folder = (!endpoint.base_url.is_empty()).then(|| Path::new(&endpoint.base_url));
        Chosen { models: &self.models, own_folder, kept }
    }
}

fn model_name(job: Job) -> &'static str {
    match job {
        Job::Answering => "local/extractor",
        Job::Entailment => "local/classifier",
        Job::Ocr => "local/ocr",
    }
}

fn job_of(model: &str) -> Result<Job> {
    Job::ALL.into_iter().find(|&job| model_name(job) == model).ok_or_else(|| {
        Error::not_found(format!(
            "There is no standard model \"{model}\". Name local/extractor, local/classifier or local/ocr."
        ))
    })
}

/// The models of one request: the standard ones, or those in the user's own folder.
struct Chosen<'a> {
    models: &'a Models,
    own_folder: Option<&'a Path>,
    kept: &'a Kept,
}

/// Runs the two models. The fit keeps their answers, and tests stand in for them.
pub trait Passes: Sync {
    fn answer(&self, queries: Vec<Query>) -> impl Future<Output = Result<Vec<Vec<TokenScore>>>> + Send;
    fn entail(&self, queries: Vec<Query>) -> impl Future<Output = Result<Vec<f64>>> + Send;
}

impl Passes for Chosen<'_> {
    async fn answer(&self, queries: Vec<Query>) -> Result<Vec<Vec<TokenScore>>> {
        let model = || Models::identity(Job::Answering, self.own_folder);
        self.kept.or_run(model, queries, |queries| self.models.answer(self.own_folder, queries)).await
    }

    async fn entail(&self, queries: Vec<Query>) -> Result<Vec<f64>> {
        self.check(queries.into_iter().map(Claims::from).collect()).await
    }
}

impl Chosen<'_> {
    /// The log odds of every statement, in order.
    async fn check(&self, claims: Vec<Claims>) -> Result<Vec<f64>> {
        let model = || Models::identity(Job::Entailment, self.own_folder);
        let odds = self.kept.or_run(model, claims, |claims| self.models.entail(self.own_folder, claims)).await?;
        Ok(odds.into_iter().flatten().map(f64::from).collect())
    }
}

/// The log of a sum of odds, from their logs.
fn log_sum(logs: impl IntoIterator<Item = f64>) -> f64 {
    let add = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp().ln_1p();
    logs.into_iter().reduce(add).unwrap_or(f64::NEG_INFINITY)
}

fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
