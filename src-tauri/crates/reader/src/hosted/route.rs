//! Where a specialist's request goes, how it is wrapped, and how its answer is unwrapped.

use readback_chat::{headers, refusal};
use readback_pace::http::{client, transport_error};
use readback_types::{Api, Endpoint, Result, Usage};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use serde::Serialize;
use serde_json::Value;

use super::Call;

const CLOUDFLARE_OWN: &str = "@cf/cloudflare/";
/// The end of an address on the AI Gateway's own host, which takes its key in a header of its own.
const GATEWAY_HOST_PATH: &str = "/workers-ai";
/// An answer longer than this is not from a reader.
const LONGEST_ANSWER: usize = 16 << 20;

/// The model's short name, if Cloudflare itself runs it. Others, such as `typesafe/jev`, are named in the body.
fn cloudflare_name(endpoint: &Endpoint) -> Option<&str> {
    let name = endpoint.model.id.strip_prefix(CLOUDFLARE_OWN).unwrap_or(&endpoint.model.id);
    (endpoint.model.api == Api::WorkersAi && !name.contains('/')).then_some(name)
}

fn address_and_body(endpoint: &Endpoint, input: &impl Serialize) -> serde_json::Result<(String, Vec<u8>)> {
    #[derive(Serialize)]
    struct Flat<'a, T> {
        model: &'a str,
        #[serde(flatten)]
        input: T,
    }
    #[derive(Serialize)]
    struct Nested<'a, T> {
        model: &'a str,
        input: T,
    }
    let (base, model) = (&endpoint.base_url, endpoint.model.id.as_str());
    Ok(match cloudflare_name(endpoint) {
        Some(model) => {
            let run = if base.ends_with(GATEWAY_HOST_PATH) { "" } else { "/run" };
            (format!("{base}{run}/{CLOUDFLARE_OWN}{model}"), serde_json::to_vec(&Flat { model, input })?)
        }
        None if endpoint.model.api == Api::WorkersAi => {
            (format!("{base}/run"), serde_json::to_vec(&Nested { model, input })?)
        }
        None => (format!("{base}/systemone"), serde_json::to_vec(&Flat { model, input })?),
    })
}

impl Call<'_> {
    pub(super) fn is_cloudflare_model(&self) -> bool {
        cloudflare_name(self.endpoint).is_some()
    }

    /// Sends `input`, paced and retried, and gives the object that holds `answers`.
    pub(super) async fn post(&self, input: &(impl Serialize + Sync), flag: Option<&'static str>) -> Result<Value> {
        self.ticket.send(|| self.attempt(input, flag)).await
    }

    /// The body is built here, so that a call that waits in the queue holds no copy of its text.
    async fn attempt(&self, input: &(impl Serialize + Sync), flag: Option<&'static str>) -> Result<Value> {
        let endpoint = self.endpoint;
        let (address, body) = address_and_body(endpoint, input).map_err(|cause| self.malformed(cause))?;
        let mut headers = headers(endpoint)?;
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some(flag) = flag {
            headers.insert(flag, HeaderValue::from_static("true"));
        }
        if endpoint.base_url.ends_with(GATEWAY_HOST_PATH)
            && let Some(key) = headers.remove(AUTHORIZATION)
        {
            headers.insert("cf-aig-authorization", key);
        }
        let mut response =
            client(&address).post(address).headers(headers).body(body).send().await.map_err(transport_error)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_error)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > LONGEST_ANSWER {
                return Err(self.malformed("it is over 16 MiB long"));
            }
        }
        let mut output: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if !response.status().is_success() || output["success"] == false || !output["error"].is_null() {
            return Err(refusal(
                endpoint,
                response.status().as_u16(),
                response.headers(),
                &String::from_utf8_lossy(&bytes),
            ));
        }
        // Cloudflare wraps its own models' output once, and a third party's twice.
        while output.get("answers").is_none() && output["result"].is_object() {
            if let Some(state) = output["state"].as_str().filter(|state| *state != "Completed") {
                return Err(self.malformed(format_args!("its run is {state}")));
            }
            output = output["result"].take();
        }
        self.bill(usage(&output["usage"]).map(|usage| usage.priced(endpoint.model.cost)));
        if output["answers"].is_object() { Ok(output) } else { Err(self.malformed("it holds no answers")) }
    }
}

fn usage(stated: &Value) -> Option<Usage> {
    let cached = |key: &str| stated["input_tokens_details"][key].as_u64().unwrap_or(0);
    let (cache_read, cache_write) = (cached("cached_tokens"), cached("cache_write_tokens"));
    Some(Usage {
        input: stated["input_tokens"].as_u64()?.saturating_sub(cache_read.saturating_add(cache_write)),
        output: stated["output_tokens"].as_u64().unwrap_or(0),
        cache_read,
        cache_write,
        cost: readback_chat::stated_cost(stated),
    })
}

/// `name` if the service takes it as a key, and otherwise one made from its place.
pub fn wire_name(name: &str, place: usize) -> std::borrow::Cow<'_, str> {
    const MADE: &str = "_item_";
    let is_plain = name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    if is_plain && !name.starts_with(MADE) { name.into() } else { format!("{MADE}{place}").into() }
}
