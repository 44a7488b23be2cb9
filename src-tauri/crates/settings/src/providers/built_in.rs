//! The providers and models that need no entry in `models.json`. Prices are list prices of January 2027.

use readback_types::{Api, ModelInfo, ModelKind, Price};

use super::{AccountSetting, Model, Provider, Providers};

/// The variables that hold a built-in provider's key. No child process inherits them.
pub const PROVIDER_KEY_VARIABLES: &[&str] = &[
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OPENROUTER_API_KEY",
    "TYPESAFE_API_KEY",
    "CLOUDFLARE_API_KEY",
    "CLOUDFLARE_API_TOKEN",
    "CLOUDFLARE_AUTH_TOKEN",
];

pub(super) const LOCAL: &str = "local";
pub(super) const CLOUDFLARE_MODEL_PREFIX: &str = "@cf/cloudflare/";

const TEXT: &[&str] = &["text"];
const IMAGES: &[&str] = &["text", "image"];

/// Id, name, input, context window, and dollars for a million input tokens. Output is free.
type Reader = (&'static str, &'static str, &'static [&'static str], u64, Option<f64>);
/// Id, name, input, context window, longest reply, and dollars for a million tokens: in, out, cache read, cache write.
/// A model whose price changes with the length of the prompt has none here.
type Chat = (&'static str, &'static str, &'static [&'static str], u64, u64, Option<[f64; 4]>);

const CLOUDFLARE_EXTRACTORS: &[Reader] =
    &[("clairic", "Clairic", TEXT, 65_536, Some(0.24)), ("clairic-flash", "Clairic Flash", TEXT, 65_536, Some(0.10))];

const CLOUDFLARE_CLASSIFIERS: &[Reader] = &[
    ("typesafe/jev", "Jev", IMAGES, 32_000, Some(0.042)),
    ("typesafe/jev-1.14.0", "Jev 1.14", IMAGES, 32_000, Some(0.042)),
    ("@cf/cloudflare/clef", "Clef", IMAGES, 65_536, Some(0.24)),
    ("@cf/cloudflare/clef-2", "Clef 2", IMAGES, 65_536, Some(0.24)),
    ("@cf/cloudflare/clef-flash", "Clef Flash", IMAGES, 24_576, Some(0.038)),
    ("@cf/cloudflare/clef-omni", "Clef Omni", IMAGES, 64_000, Some(0.15)),
];

/// The aliases move between versions whose prices differ.
const TYPESAFE_CLASSIFIERS: &[Reader] = &[
    ("jev-latest", "Jev", IMAGES, 32_000, None),
    ("jev-preview", "Jev preview", IMAGES, 32_000, None),
    ("jev-1.14.0", "Jev 1.14", IMAGES, 32_000, Some(0.042)),
    ("jev-1.13.0", "Jev 1.13", TEXT, 32_000, Some(0.042)),
];

const OPENROUTER_CLASSIFIERS: &[Reader] = &[
    ("~typesafe/jev-latest", "Jev", IMAGES, 262_144, Some(0.021)),
    ("typesafe/jev-1.16", "Jev 1.16", IMAGES, 262_144, Some(0.021)),
    ("typesafe/jev-1.14", "Jev 1.14", IMAGES, 262_144, Some(0.042)),
    ("typesafe/jev-1.13", "Jev 1.13", IMAGES, 262_144, Some(0.042)),
    ("cloudflare/clef", "Clef", IMAGES, 65_536, Some(0.192)),
    ("cloudflare/clef-2", "Clef 2", IMAGES, 65_536, Some(0.24)),
    ("cloudflare/clef-flash", "Clef Flash", IMAGES, 24_576, Some(0.038)),
    ("cloudflare/clef-omni", "Clef Omni", IMAGES, 65_536, Some(0.15)),
];

const OPENAI_CHAT: &[Chat] = &[
    ("gpt-6.2-sol", "GPT-6.2 Sol", IMAGES, 272_000, 128_000, Some([2.0, 10.0, 0.1, 2.5])),
    ("gpt-6.3-astra", "GPT-6.3 Astra", IMAGES, 272_000, 128_000, Some([8.0, 40.0, 0.4, 10.0])),
    ("gpt-6.1-terra", "GPT-6.1 Terra", IMAGES, 272_000, 128_000, Some([1.0, 5.0, 0.05, 1.25])),
    ("gpt-6-luna", "GPT-6 Luna", IMAGES, 272_000, 128_000, Some([0.1, 0.5, 0.01, 0.125])),
    ("gpt-5.5", "GPT-5.5", IMAGES, 272_000, 128_000, Some([5.0, 30.0, 0.5, 0.0])),
    ("gpt-5.4-mini", "GPT-5.4 mini", IMAGES, 400_000, 128_000, Some([0.75, 4.5, 0.075, 0.0])),
    ("gpt-4.1", "GPT-4.1", IMAGES, 1_047_576, 32_768, Some([2.0, 8.0, 0.5, 0.0])),
    ("gpt-4o", "GPT-4o", IMAGES, 128_000, 16_384, Some([2.5, 10.0, 1.25, 0.0])),
    ("gpt-4o-mini", "GPT-4o mini", IMAGES, 128_000, 16_384, Some([0.15, 0.6, 0.075, 0.0])),
];

const ANTHROPIC_CHAT: &[Chat] = &[
    ("claude-sonnet-5-6", "Claude Sonnet 5.6", IMAGES, 1_000_000, 128_000, Some([2.0, 10.0, 0.1, 2.5])),
    ("claude-opus-5-6", "Claude Opus 5.6", IMAGES, 1_000_000, 128_000, Some([4.0, 20.0, 0.2, 5.0])),
    ("claude-fable-5-2", "Claude Fable 5.2", IMAGES, 1_000_000, 128_000, Some([8.0, 40.0, 0.2, 10.0])),
    ("claude-haiku-5-5", "Claude Haiku 5.5", IMAGES, 1_000_000, 128_000, None),
    ("claude-sonnet-5", "Claude Sonnet 5", IMAGES, 1_000_000, 128_000, Some([2.0, 10.0, 0.2, 2.5])),
    ("claude-sonnet-4-6", "Claude Sonnet 4.6", IMAGES, 1_000_000, 128_000, Some([3.0, 15.0, 0.3, 3.75])),
    ("claude-haiku-4-5", "Claude Haiku 4.5", IMAGES, 200_000, 64_000, Some([1.0, 5.0, 0.1, 1.25])),
];

const GOOGLE_CHAT: &[Chat] = &[
    ("gemini-4-hydrogen", "Gemini 4 Hydrogen", IMAGES, 1_048_576, 65_536, Some([1.5, 7.5, 0.075, 0.0])),
    ("gemini-4-neon", "Gemini 4 Neon", IMAGES, 1_048_576, 65_536, Some([3.0, 15.0, 0.15, 0.0])),
    ("gemini-4-argon", "Gemini 4 Argon", IMAGES, 1_048_576, 32_768, Some([4.0, 20.0, 0.2, 0.0])),
    ("gemini-3.8-flash", "Gemini 3.8 Flash", IMAGES, 1_048_576, 65_536, Some([1.5, 7.5, 0.15, 0.0])),
    ("gemini-3.5-flash-lite", "Gemini 3.5 Flash Lite", IMAGES, 1_048_576, 65_536, Some([0.3, 2.5, 0.03, 0.0])),
    ("gemini-2.5-flash", "Gemini 2.5 Flash", IMAGES, 1_048_576, 65_536, Some([0.3, 2.5, 0.03, 0.0])),
];

const CLOUDFLARE_CHAT: &[Chat] = &[
    ("@cf/zai-org/glm-5.3", "GLM 5.3", TEXT, 1_048_576, 16_384, Some([1.4, 4.4, 0.26, 0.0])),
    ("@cf/qwen/qwen3.8-27b", "Qwen3.8 27B", IMAGES, 262_144, 16_384, Some([0.45, 3.2, 0.05, 0.0])),
    ("@cf/google/gemma-4-26b-a4b-it", "Gemma 4 26B", IMAGES, 256_000, 16_384, Some([0.1, 0.3, 0.05, 0.0])),
    ("@cf/openai/gpt-oss-120b", "GPT OSS 120B", TEXT, 128_000, 16_384, Some([0.35, 0.75, 0.0, 0.0])),
];

pub(super) fn providers() -> Providers {
    use ModelKind::{Classifier, Extractor};

    let cloudflare = |id, name, account_settings| {
        let base_url = "https://api.cloudflare.com/client/v4/accounts/{CLOUDFLARE_ACCOUNT_ID}/ai";
        Provider { account_settings, ..hosted(id, name, base_url, &["CLOUDFLARE_"]) }
            .with_readers(Extractor, Api::WorkersAi, CLOUDFLARE_EXTRACTORS)
            .with_readers(Classifier, Api::WorkersAi, CLOUDFLARE_CLASSIFIERS)
            .with_chat(Api::OpenAiCompletions, CLOUDFLARE_CHAT)
    };
    let (account, gateway) = (AccountSetting::AccountId, AccountSetting::GatewayId);
    let providers = [
        local(),
        hosted("openai", "OpenAI", "https://api.openai.com/v1", &["OPENAI_"])
            .with_chat(Api::OpenAiResponses, OPENAI_CHAT),
        hosted("anthropic", "Anthropic", "https://api.anthropic.com", &["ANTHROPIC_"])
            .with_chat(Api::AnthropicMessages, ANTHROPIC_CHAT),
        hosted("google", "Google Gemini", "https://generativelanguage.googleapis.com/v1beta", &["GEMINI_", "GOOGLE_"])
            .with_chat(Api::Gemini, GOOGLE_CHAT),
        hosted("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", &["OPENROUTER_"])
            .with_chat(Api::OpenAiCompletions, &[])
            .with_readers(Classifier, Api::SystemOne, OPENROUTER_CLASSIFIERS),
        cloudflare("cloudflare-workers-ai", "Cloudflare Workers AI", vec![account]),
        cloudflare("cloudflare-ai-gateway", "Cloudflare AI Gateway", vec![account, gateway]),
        hosted("typesafe", "TypeSafe", "https://api.typesafe.ai/v1", &["TYPESAFE_"]).with_readers(
            Classifier,
            Api::SystemOne,
            TYPESAFE_CLASSIFIERS,
        ),
        hosted("ollama", "Ollama", "http://localhost:11434/v1", &[])
            .with_chat(Api::OpenAiCompletions, &[])
            .with_readers(Classifier, Api::SystemOne, &[]),
    ];
    providers.into_iter().map(|provider| (provider.id.clone(), provider)).collect()
}

fn hosted(id: &str, name: &str, base_url: &str, variable_prefixes: &[&str]) -> Provider {
    let is_own = |variable: &&str| variable_prefixes.iter().any(|prefix| variable.starts_with(prefix));
    Provider {
        name: name.to_owned(),
        built_in: true,
        base_url: base_url.to_owned(),
        key_variables: PROVIDER_KEY_VARIABLES.iter().copied().filter(is_own).collect(),
        ..Provider::named(id)
    }
}

fn local() -> Provider {
    let mut local = Provider { name: "On this device".to_owned(), built_in: true, ..Provider::named(LOCAL) };
    let readers = [
        ("extractor", "On-device extractor", ModelKind::Extractor),
        ("classifier", "On-device classifier", ModelKind::Classifier),
        ("ocr", "On-device OCR", ModelKind::Ocr),
    ];
    for (id, name, kind) in readers {
        let model = local.model(id, kind, Api::OnDevice).info;
        let input = if kind == ModelKind::Ocr { vec!["image".to_owned()] } else { model.input.clone() };
        local.models.push(ModelInfo { name: name.to_owned(), input, ..model }.into());
    }
    local
}

impl Provider {
    fn with_readers(mut self, kind: ModelKind, api: Api, readers: &[Reader]) -> Self {
        self.apis.insert(kind, api);
        for &(id, name, input, context_window, price) in readers {
            let cost = price.map(|input| Price { input, ..Price::default() });
            let model = self.model(id, kind, api).described(name, input, context_window);
            self.models.push(ModelInfo { cost, ..model }.into());
        }
        self
    }

    fn with_chat(mut self, api: Api, models: &[Chat]) -> Self {
        self.apis.insert(ModelKind::Chat, api);
        for &(id, name, input, context_window, max_tokens, price) in models {
            let cost =
                price.map(|[input, output, cache_read, cache_write]| Price { input, output, cache_read, cache_write });
            let model = self.model(id, ModelKind::Chat, api).described(name, input, context_window);
            self.models.push(ModelInfo { cost, max_tokens: Some(max_tokens), ..model }.into());
        }
        self
    }
}

impl Model {
    fn described(self, name: &str, input: &[&str], context_window: u64) -> ModelInfo {
        let input = input.iter().map(|&kind| kind.to_owned()).collect();
        ModelInfo { name: name.to_owned(), input, context_window: Some(context_window), ..self.info }
    }
}
