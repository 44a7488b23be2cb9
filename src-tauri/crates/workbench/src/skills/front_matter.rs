//! What a `SKILL.md` says of itself.

use gray_matter::engine::{Engine, YAML};
use gray_matter::{Matter, Pod};
use serde::Deserialize;

pub(super) struct FrontMatter {
    pub name: Option<String>,
    /// Without one, the first line of prose.
    pub description: String,
    pub on_request: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Written {
    name: Option<String>,
    description: Option<String>,
    disable_model_invocation: Option<String>,
}

impl FrontMatter {
    pub fn of(text: &str) -> Self {
        let parsed = Matter::<Texts>::new().parse::<Written>(text.trim_start());
        let (written, body) = parsed.map(|it| (it.data.unwrap_or_default(), it.content)).unwrap_or_default();
        let prose = || body.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        Self {
            name: written.name,
            description: written.description.or_else(|| prose().map(String::from)).unwrap_or_default(),
            on_request: written.disable_model_invocation.is_some_and(|flag| flag.to_lowercase().starts_with("true")),
        }
    }
}

/// YAML's outermost values, each by itself and as text. Many skills are not valid YAML as a whole, most often for a
/// colon in the description, and other agents read them all the same.
struct Texts;

impl Engine for Texts {
    fn parse(matter: &str) -> gray_matter::Result<Pod> {
        let lines = Vec::from_iter(matter.lines());
        let mut values = Pod::new_hash();
        for entry in lines.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t'])) {
            let entry = entry.join("\n");
            let Some((key, written)) = entry.split_once(':') else { continue };
            let written = written.trim();
            let decoded = written.starts_with(['"', '\'', '>', '|']).then(|| YAML::parse(written).ok()).flatten();
            let text = decoded.and_then(|value| value.as_string().ok()).unwrap_or_else(|| written.into());
            if !text.trim().is_empty() {
                values.insert(key.trim().into(), text)?;
            }
        }
        Ok(values)
    }
}
