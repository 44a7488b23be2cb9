//! Classifiers that speak System One: Jev, Clef, and servers such as llama.cpp, Ollama and vLLM.

use std::borrow::Cow;

use indexmap::IndexMap;
use readback_types::{Answer, Classification, Error, Image, ModelInfo, Question, Result};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::route::wire_name;
use super::{Call, windows};
use crate::ClassifyRequest;

/// Every host takes this many questions in one request.
const QUESTIONS_AT_ONCE: usize = 64;
const OLLAMA_BYTES: usize = 64 << 10;
const IMAGES_FLAG: &str = "typesafe-danger-zone-images";
const JEV_IMAGE_TYPES: [&str; 2] = ["image/png", "image/jpeg"];
/// How many images Cloudflare's models take, by the start of their names. The first that fits holds.
const MOST_IMAGES: [(&str, usize); 2] = [("clef-2", 32), ("clef", 4)];

#[derive(Serialize)]
struct Input<'a> {
    state: State<'a>,
    questions: &'a RawValue,
    #[serde(flatten)]
    images: Map<String, Value>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum State<'a> {
    Json(&'a RawValue),
    Text(&'a str),
    /// Images, and then the state itself.
    Parts(Vec<Value>),
}

#[derive(Serialize)]
#[serde(untagged)]
enum WireQuestion<'a> {
    AsWritten(&'a Question),
    Noul {
        r#type: &'static str,
        instructions: &'a Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        criteria: Option<&'a IndexMap<String, Value>>,
    },
}

impl<'a> From<&'a Question> for WireQuestion<'a> {
    fn from(question: &'a Question) -> Self {
        match question {
            Question::Bool { instructions, criteria } => Self::Noul {
                r#type: "noul",
                instructions,
                criteria: Some(criteria).filter(|criteria| !criteria.is_empty()),
            },
            other => Self::AsWritten(other),
        }
    }
}

pub async fn classify(call: &Call<'_>, request: &ClassifyRequest) -> Result<Classification> {
    let images = sendable_images(call, &request.images).await?;
    let mut result = Classification::default();
    let all: Vec<_> = request
        .questions
        .iter()
        .enumerate()
        .map(|(place, (id, question))| (id, wire_name(id, place), question))
        .collect();
    for batch in all.chunks(QUESTIONS_AT_ONCE) {
        let wire: IndexMap<_, _> =
            batch.iter().map(|(_, name, question)| (name, WireQuestion::from(*question))).collect();
        let questions = serde_json::value::to_raw_value(&wire).map_err(|cause| Error::invalid(cause.to_string()))?;
        // Clef cuts a long state without saying so, so its context is counted with more care.
        let mut capacity = call.capacity(questions.get().len(), if call.is_cloudflare_model() { 2 } else { 3 });
        if call.endpoint.model.provider == "ollama" {
            capacity = capacity.min(OLLAMA_BYTES.saturating_sub(questions.get().len()).max(windows::SMALLEST));
        }
        let (output, was_cut) =
            windows::read_shortened(&request.state, capacity, |state| ask(call, request, &images, state, &questions))
                .await?;
        for (id, name, question) in batch {
            let given = &output["answers"][name.as_ref()];
            let problem = if given["type"] == "refusal" { "it refused" } else { "it gave no valid answer to" };
            let answer = answer(question, given)
                .ok_or_else(|| call.malformed(format_args!("{problem} the question \"{id}\"")))?;
            result.answers.insert((*id).clone(), answer);
        }
        result.truncated |= was_cut;
        result.served_by = output["model"].as_str().map(Into::into);
        result.response_id = output["id"].as_str().map(Into::into);
    }
    Ok(result)
}

async fn ask(
    call: &Call<'_>,
    request: &ClassifyRequest,
    images: &[Image],
    text: Cow<'_, str>,
    questions: &RawValue,
) -> Result<Value> {
    // JSON that was cut is JSON no longer, and goes as text.
    let is_json = request.state_is_json && text.len() == request.state.len() && text.starts_with(['{', '[', '"']);
    let json = is_json.then(|| serde_json::from_str(&text).ok()).flatten();
    let mut input = Input { state: json.map_or(State::Text(&text), State::Json), questions, images: Map::new() };
    let flag = if images.is_empty() { None } else { attach(&call.endpoint.model, images, &mut input) };
    call.post(&input, flag).await
}

fn is_jev(model: &ModelInfo) -> bool {
    model.id.contains("jev")
}

/// The images in a format that the model takes. More than it takes are refused before any is sent.
async fn sendable_images<'a>(call: &Call<'_>, images: &'a [Image]) -> Result<Cow<'a, [Image]>> {
    let (model, name) = (&call.endpoint.model, call.endpoint.model.reference());
    let takes_none = model.context_window.is_some() && !model.input.iter().any(|kind| kind == "image");
    if takes_none && !images.is_empty() {
        return Err(Error::invalid(format!("{name} takes no images. Leave them out, or choose another classifier.")));
    }
    let at_cloudflare = model.id.rsplit_once("cloudflare/").map(|(_, id)| id);
    let at_cloudflare = at_cloudflare.or(call.is_cloudflare_model().then_some(model.id.as_str()));
    let limit = at_cloudflare.and_then(|id| MOST_IMAGES.into_iter().find(|(start, _)| id.starts_with(start)));
    if let Some((_, most)) = limit.filter(|(_, most)| images.len() > *most) {
        let message = format!("{name} takes up to {most} images, not {}. Send fewer in each call.", images.len());
        return Err(Error::invalid(message));
    }
    let suits_jev = |image: &Image| JEV_IMAGE_TYPES.contains(&image.mime_type.as_str());
    if !is_jev(model) || images.iter().all(suits_jev) {
        return Ok(images.into());
    }
    let images = images.to_vec();
    let convert = move |image: Image| if suits_jev(&image) { Some(image) } else { readback_chat::as_jpeg(&image) };
    let converted = tokio::task::spawn_blocking(move || images.into_iter().map(convert).collect::<Option<Vec<_>>>());
    converted.await.map_err(Error::internal)?.map(Cow::from).ok_or_else(|| {
        Error::invalid(format!("{name} takes PNG and JPEG, and an image could not be converted. Save it as either."))
    })
}

/// Each host takes images in a form of its own. Gives the header that the host needs with them.
fn attach(model: &ModelInfo, images: &[Image], input: &mut Input<'_>) -> Option<&'static str> {
    let data_url = |image: &Image| format!("data:{};base64,{}", image.mime_type, image.data);
    if model.provider == "openrouter" {
        let parts = images.iter().map(|image| json!({ "type": "image_url", "image_url": { "url": data_url(image) } }));
        input.state = State::Parts(parts.chain([json!(input.state)]).collect());
    } else if is_jev(model) {
        let names = (1..=images.len()).map(|number| format!("image_{number}"));
        let asset = |image: &Image| json!({ "type": "image", "format": image.mime_type.trim_start_matches("image/"), "data_base64": image.data });
        input.images.insert("assets".into(), names.clone().zip(images.iter().map(asset)).collect::<Map<_, _>>().into());
        // Jev refuses an asset that the request does not name.
        input.state = State::Parts(names.map(Value::from).chain([json!(input.state)]).collect());
        return Some(IMAGES_FLAG);
    } else {
        let encoded =
            images.iter().map(|image| if model.provider == "ollama" { image.data.clone() } else { data_url(image) });
        input.images.insert("images".into(), encoded.collect());
    }
    None
}

fn answer(question: &Question, given: &Value) -> Option<Answer> {
    // Rounding can take a probability just past its bounds.
    let share = |value: &Value| {
        value.as_f64().filter(|share| (-1e-6..=1.0 + 1e-6).contains(share)).map(|share| share.clamp(0.0, 1.0))
    };
    match (question, given["type"].as_str()?) {
        (Question::Choice { criteria, .. }, "choice") => {
            let choice = given["choice"].as_str().filter(|choice| criteria.contains_key(*choice))?;
            let stated = given["probabilities"].as_object().filter(|stated| stated.contains_key(choice))?;
            let probabilities =
                criteria.keys().map(|label| Some((label.clone(), stated.get(label).map_or(Some(0.0), share)?)));
            Some(Answer::Choice {
                choice: choice.into(),
                probabilities: probabilities.collect::<Option<_>>()?,
                confidence: share(&given["confidence"])?,
            })
        }
        (Question::Score { criteria, .. }, "score") => {
            let score = given["score"].as_f64().filter(|score| (0.0..criteria.len() as f64 - 0.999).contains(score))?;
            Some(Answer::Score { score, confidence: share(&given["confidence"])? })
        }
        (Question::Bool { .. }, "noul") => Some(Answer::Bool { probability: share(&given["noul"])? }),
        _ => None,
    }
}
