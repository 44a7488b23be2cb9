//! Extraction and classification: value finders, the judge, readers and scoring.
//!
//! A reader ([`local`] or `hosted`) proposes values. The `judge` checks each against what [`find`] sees in the source.

pub mod find;
mod glossary;
mod hosted;
pub mod intent;
mod judge;
mod kept;
pub mod lang;
pub mod learn;
pub mod lineage;
pub mod local;
pub mod metrics;
mod parse;
pub mod proposal;
pub mod score;
pub mod table;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use readback_pace::Ticket;
use readback_types::lesson::Lessons;
use readback_types::{
    Api, Classification, Endpoint, Error, ErrorCode, Extraction, Fields, Image, Metered, Question, Questions,
    ReferenceDate, Result, Usage,
};
use serde::Serialize;
use ts_rs::TS;

use self::find::Document;
use self::hosted::again::{self, EarlierAnswer, Timeline};
use self::hosted::{Call, chat, clairic, second_opinion};
pub use self::judge::judge;
pub use self::kept::{Kept, Recall};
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
    pub lessons: Lessons,
    pub chat: Option<ChatAids>,
    pub kept: Arc<Kept>,
}

#[derive(Clone, Debug)]
pub struct ClassifyRequest {
    pub state: Arc<String>,
    pub state_is_json: bool,
    pub questions: Questions,
    pub images: Vec<Image>,
    pub chat: Option<ChatAids>,
    pub kept: Arc<Kept>,
}

/// What a request has if, and only if, its reader is a chat model.
#[derive(Clone, Debug)]
pub struct ChatAids {
    /// The reader that gives the second opinion.
    pub on_device: Arc<Endpoint>,
    /// The scanned pages, if the model sees images.
    pub pictures: Vec<PagePicture>,
}

#[derive(Clone, Debug)]
pub struct PagePicture {
    /// The page's part of the text.
    pub range: Range<usize>,
    pub image: Image,
}

impl ExtractRequest {
    fn to_document(&self) -> Document {
        Document::of(self.document.clone(), self.reference_date, self.locale.as_deref()).taught(self.lessons.clone())
    }
}

impl ChatAids {
    fn failure(&self, error: Error) -> Error {
        error.during(format_args!("{}, which checks a chat model's answers, failed", self.on_device.model.reference()))
    }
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
        let ExtractRequest { fields, locale, kept, .. } = request;
        let text = &request.document.text;
        locale.as_deref().map(find::check_locale).transpose()?;
        let document = Arc::new(request.to_document());
        let judged = |proposals: Proposals| {
            let (document, fields, threshold) = (document.clone(), fields.clone(), request.threshold);
            off_thread(move || judge(&document, &fields, proposals, threshold))
        };
        if endpoint.model.api == Api::OnDevice {
            return judged(ticket.send_once(self.on_device.extract(endpoint, document.clone(), fields, kept)).await?)
                .await;
        }
        let dated = document.clone();
        let timeline = off_thread(move || Timeline::of(&dated)).await?;
        // A chat model's check comes first, so that nothing is paid for if it cannot run.
        let own = match &request.chat {
            Some(aids) => {
                let own = self.on_device.extract(&aids.on_device, document.clone(), fields, kept).await;
                Some(judged(own.map_err(|error| aids.failure(error))?).await?)
            }
            None => None,
        };
        let earlier = EarlierAnswer::to(call, request, timeline);
        let (proposals, is_new) = match (earlier.get().await, &request.chat) {
            (Some(proposals), _) => (proposals, false),
            (None, Some(aids)) => (chat::extract(call, text, &aids.pictures, fields, timeline.day).await?, true),
            (None, None) => (clairic::extract(call, text, fields, timeline.day).await?, true),
        };
        let mut extraction = judged(proposals.clone()).await?;
        if is_new {
            earlier.replace(&proposals, &extraction);
        }
        if let Some(own) = own {
            second_opinion::check_fields(&mut extraction, &second_opinion::quoted_spans(text, &proposals), own);
        }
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
        let result = match (check_questions(&request.questions), &request.chat) {
            (Err(error), _) => Err(error),
            _ if endpoint.model.api == Api::OnDevice => {
                Box::pin(ticket.send_once(self.on_device.classify(endpoint, request))).await
            }
            (_, Some(aids)) => {
                let own = async {
                    self.on_device.classify(&aids.on_device, request).await.map_err(|error| aids.failure(error))
                };
                Box::pin(chat::classify(&call, request, own)).await
            }
            (_, None) => again::classify(&call, request).await,
        };
        Metered { result, usage: usage(&call, endpoint) }
    }
}

fn usage(call: &Call<'_>, endpoint: &Endpoint) -> Option<Usage> {
    if endpoint.model.api == Api::OnDevice { Some(Usage::FREE) } else { call.usage() }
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
