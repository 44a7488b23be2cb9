//! Extraction and classification: value finders, the judge, readers and scoring.
//!
//! A reader ([`local`] or `hosted`) proposes values. The `judge` checks each against what [`find`] sees in the source.

pub mod find;
mod glossary;
mod hosted;
pub mod intent;
mod judge;
pub mod lang;
pub mod local;
mod parse;
pub mod proposal;
pub mod score;

use std::path::PathBuf;
use std::sync::Arc;

use readback_pace::Ticket;
use readback_types::{
    Api, Classification, Endpoint, Error, ErrorCode, Extraction, Fields, Image, Metered, ModelInfo, ModelKind,
    Question, Questions, ReferenceDate, Result, Usage,
};
use serde::Serialize;
use ts_rs::TS;

use self::find::Document;
use self::hosted::{Call, chat, clairic, system_one};
pub use self::judge::judge;
pub use self::parse::parse_value;
use self::proposal::Proposals;

/// How far the download of an on-device model has come, in bytes.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct DownloadProgress {
    pub model: String,
    pub done: u64,
    pub total: u64,
}

pub type Progress = Arc<dyn Fn(DownloadProgress) + Send + Sync>;

#[derive(Clone, Debug)]
pub struct ExtractRequest {
    pub document: Arc<readback_types::Document>,
    pub fields: Fields,
    pub reference_date: ReferenceDate,
    pub locale: Option<String>,
    pub threshold: f64,
}

#[derive(Clone, Debug)]
pub struct ClassifyRequest {
    pub state: Arc<String>,
    pub state_is_json: bool,
    pub questions: Questions,
    pub images: Vec<Image>,
}

pub struct Readers {
    on_device: local::OnDevice,
}

impl Readers {
    pub fn new(cache_dir: PathBuf, progress: Progress) -> Self {
        Self { on_device: local::OnDevice::new(cache_dir, progress) }
    }

    pub fn on_device(&self) -> &local::OnDevice {
        &self.on_device
    }

    pub async fn extract(&self, endpoint: &Endpoint, request: &ExtractRequest, ticket: &Ticket) -> Metered<Extraction> {
        let call = Call::new(endpoint, ticket);
        let result = self.extract_with(&call, endpoint, request, ticket).await;
        Metered { result, usage: usage(&call, endpoint) }
    }

    async fn extract_with(
        &self,
        call: &Call<'_>,
        endpoint: &Endpoint,
        request: &ExtractRequest,
        ticket: &Ticket,
    ) -> Result<Extraction> {
        let ExtractRequest { fields, locale, .. } = request;
        let text = &request.document.text;
        locale.as_deref().map(find::check_locale).transpose()?;
        let document = Arc::new(Document::of(request.document.clone(), request.reference_date, locale.as_deref()));
        let judged = |proposals: Proposals| {
            let (document, fields, threshold) = (document.clone(), fields.clone(), request.threshold);
            off_thread(move || judge(&document, &fields, proposals, threshold))
        };
        if endpoint.model.api == Api::OnDevice {
            return judged(ticket.send_once(self.on_device.extract(endpoint, document.clone(), fields)).await?).await;
        }
        let dated = document.clone();
        let reference_date = off_thread(move || dated.reference_day()).await?;
        if endpoint.model.kind != ModelKind::Chat {
            return judged(clairic::extract(call, text, fields, reference_date).await?).await;
        }
        let mut extraction = judged(chat::extract(call, text, fields, reference_date).await?).await?;
        let mut second_opinion = None;
        if extraction.fields.values().any(|field| !field.guess.is_null())
            && let Ok(proposals) =
                self.on_device.extract(&built_in(ModelKind::Extractor), document.clone(), fields).await
        {
            second_opinion = Some(judged(proposals).await?);
        }
        chat::second_fields(&mut extraction, second_opinion.as_ref());
        Ok(extraction)
    }

    pub async fn classify(
        &self,
        endpoint: &Endpoint,
        request: &ClassifyRequest,
        ticket: &Ticket,
    ) -> Metered<Classification> {
        let call = Call::new(endpoint, ticket);
        // The larger futures are boxed, as a script can have very many calls to a specialist in hand.
        let result = match check_questions(&request.questions) {
            Err(error) => Err(error),
            Ok(()) if endpoint.model.api == Api::OnDevice => {
                Box::pin(ticket.send_once(self.on_device.classify(endpoint, request))).await
            }
            Ok(()) if endpoint.model.kind == ModelKind::Chat => {
                let second_opinion =
                    async { self.on_device.classify(&built_in(ModelKind::Classifier), request).await.ok() };
                Box::pin(chat::classify(&call, request, second_opinion)).await
            }
            Ok(()) => system_one::classify(&call, request).await,
        };
        Metered { result, usage: usage(&call, endpoint) }
    }
}

fn usage(call: &Call<'_>, endpoint: &Endpoint) -> Option<Usage> {
    if endpoint.model.api == Api::OnDevice { Some(Usage::FREE) } else { call.usage() }
}

/// The on-device model that checks a chat model's answers.
fn built_in(kind: ModelKind) -> Endpoint {
    let id = if kind == ModelKind::Classifier { "classifier" } else { "extractor" };
    let model = ModelInfo {
        kind,
        provider: "local".into(),
        id: id.into(),
        name: id.into(),
        api: Api::OnDevice,
        input: Vec::new(),
        context_window: None,
        max_tokens: None,
        cost: None,
    };
    Endpoint { model, base_url: String::new(), key: None, headers: Vec::new() }
}

pub fn check_questions(questions: &Questions) -> Result<()> {
    if questions.is_empty() {
        return Err(Error::invalid("Ask at least one question."));
    }
    let has_choice = |question: &Question| match question {
        Question::Choice { criteria, .. } => criteria.len() >= 2,
        Question::Score { criteria, .. } => criteria.len() >= 2,
        Question::Bool { .. } => true,
    };
    match questions.iter().find(|(_, question)| !has_choice(question)) {
        Some((id, _)) => {
            Err(Error::invalid(format!("The question \"{id}\" needs at least two criteria to choose from.")))
        }
        None => Ok(()),
    }
}

/// Searching a long source takes a while, and must not hold up other calls.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let failed = |cause| Error::new(ErrorCode::Model, format!("The source could not be searched: {cause}."));
    tokio::task::spawn_blocking(work).await.map_err(failed)
}
