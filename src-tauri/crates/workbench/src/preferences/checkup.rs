//! What `readback doctor` checks. It starts the user's MCP servers, and calls no model provider.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::join_all;
use readback_documents::Tesseract;
use readback_mcp::Server;
use readback_settings::{KeySource, Preferences, ProviderStatus, Settings, SettingsFile};
use readback_types::{ModelKind, ModelRef, OcrEngine, Result};
use serde::Serialize;
use ts_rs::TS;

use super::{OnDeviceModel, ocr};
use crate::Workbench;
use crate::workbench::blocking;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Check {
    pub name: String,
    pub health: Health,
    /// What was found and, unless all is well, the next step.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Something is not set up, and the rest works without it.
    Note,
    Failed,
}

impl Check {
    fn new(name: impl Into<String>, outcome: Result<impl Into<String>>) -> Self {
        match outcome {
            Ok(detail) => Self { name: name.into(), health: Health::Ok, detail: detail.into() },
            Err(error) => Self::failed(name, error.message),
        }
    }

    fn note(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), health: Health::Note, detail: detail.into() }
    }

    fn failed(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), health: Health::Failed, detail: detail.into() }
    }
}

/// The checks that remain when the workbench does not open, for the reason given.
pub async fn check_without_record(home: Option<PathBuf>, reason: String) -> Result<Vec<Check>> {
    blocking(move || {
        Ok(match Settings::open(home) {
            Ok(settings) => [check_settings(&settings), vec![Check::failed("Database", reason)]].concat(),
            Err(error) => vec![Check::failed("Home folder", error.message)],
        })
    })
    .await
}

impl Workbench {
    pub async fn checkup(&self) -> Result<Vec<Check>> {
        let servers = self.servers().map(|servers| servers.all()).unwrap_or_default();
        let (checks, database, servers) = tokio::join!(
            self.with_settings(|settings| Ok(check_settings(settings))),
            self.check_database(),
            join_all(servers.iter().map(check_server)),
        );
        let models = self.on_device_models().await.unwrap_or_default();
        let models = models.into_iter().map(|model| check_model(self, model)).collect();
        Ok([checks?, models, servers, vec![database]].concat())
    }

    async fn check_database(&self) -> Check {
        let file = self.settings.home().join("readback.db");
        match self.store.integrity_problems().await.map(|problems| problems.into_iter().next()) {
            Ok(Some(problem)) => Check::failed(
                "Database",
                format!("{} is damaged ({problem}). Restore it from a backup, or move it away.", file.display()),
            ),
            checked => Check::new("Database", checked.map(|_| format!("{} is sound.", file.display()))),
        }
    }
}

fn check_settings(settings: &Settings) -> Vec<Check> {
    let file = |file: SettingsFile, read: Result<()>| {
        Check::new(
            file.name(),
            read.map(|()| if settings.path(file).exists() { "Valid." } else { "Not there; defaults apply." }),
        )
    };
    let (preferences, providers) = (settings.preferences(), settings.providers());
    let mut checks = vec![
        check_home(settings),
        file(SettingsFile::Settings, preferences.clone().map(drop)),
        file(SettingsFile::Models, providers.clone().map(drop)),
        file(SettingsFile::Mcp, settings.servers().map(drop)),
        check_keychain(settings),
    ];
    checks.extend(providers.iter().flatten().filter_map(check_provider));
    if let (Ok(preferences), Ok(_)) = (preferences, providers) {
        let default =
            |name, model: &ModelRef, kind| Check::new(name, settings.endpoint(model, kind).map(|_| model.to_string()));
        checks.push(match &preferences.default_model {
            Some(model) => default("Default chat model", model, ModelKind::Chat),
            None => Check::note("Default chat model", "None. Choose one in Settings, or pass --model PROVIDER/ID."),
        });
        checks.push(default("Default extractor", &preferences.default_extractor, ModelKind::Extractor));
        checks.push(default("Default classifier", &preferences.default_classifier, ModelKind::Classifier));
        checks.push(check_tesseract(&preferences));
    }
    checks
}

fn check_tesseract(preferences: &Preferences) -> Check {
    let outcome = match Tesseract::find(&preferences.ocr_languages) {
        Ok(None) if preferences.ocr_engine != Some(OcrEngine::Tesseract) => {
            let uses = "to read scans in other scripts, or with no download";
            return Check::note("Tesseract", format!("{}, {uses}.", ocr::INSTALL_TESSERACT));
        }
        found => found.and_then(|found| found.ok_or_else(ocr::chosen_but_missing)),
    };
    Check::new("Tesseract", outcome.map(|tesseract| format!("Reads {}.", tesseract.languages.join(", "))))
}

fn check_home(settings: &Settings) -> Check {
    let home = settings.home().display();
    #[cfg(unix)]
    if settings.home().metadata().is_ok_and(|folder| std::os::unix::fs::MetadataExt::mode(&folder) & 0o077 != 0) {
        return Check::note("Home folder", format!("Other users can look into {home}. Close it with chmod 700."));
    }
    Check::new("Home folder", settings.lock("checkup").map(|_| home.to_string()))
}

fn check_keychain(settings: &Settings) -> Check {
    let saved = settings.secrets().names().map(|names| names.len());
    match (settings.secrets().check(), saved) {
        (Err(error), Ok(0)) => Check::note("Keychain", error.message),
        (checked, saved) => {
            Check::new("Keychain", checked.and(saved).map(|count| format!("Works. Secrets saved: {count}.")))
        }
    }
}

/// Only the providers that the user has begun to set up.
fn check_provider(provider: &ProviderStatus) -> Option<Check> {
    let name = format!("Provider {}", provider.id);
    Some(match (&provider.problem, provider.unfinished(), &provider.key) {
        (Some(problem), ..) => Check::failed(name, problem),
        (_, Some(missing), _) => Check::note(name, missing),
        (_, _, None) if !provider.configured || provider.id == "local" => return None,
        (_, _, key) => Check::new(name, Ok(key.as_ref().map_or("No key.".into(), KeySource::to_string))),
    })
}

fn check_model(workbench: &Workbench, OnDeviceModel { standard, folder, .. }: OnDeviceModel) -> Check {
    let name = format!("Model {}", standard.model);
    match folder {
        Some(folder) => {
            Check::new(name, workbench.check_model_folder(&standard.model, folder.as_ref()).map(|()| folder))
        }
        None if standard.ready => Check::new(name, Ok(format!("{} is downloaded.", standard.repository))),
        None => {
            let megabytes = standard.size.saturating_sub(standard.downloaded).div_ceil(1_000_000);
            Check::note(name, format!("{} downloads at first use ({megabytes} MB).", standard.repository))
        }
    }
}

async fn check_server(server: &Arc<Server>) -> Check {
    let name = format!("Server {}", server.name());
    if !server.is_enabled() {
        return Check::note(name, "Disabled.");
    }
    if let Err(error) = server.ready().await {
        return Check::failed(name, error.message);
    }
    let (is_held, slips): (Vec<_>, Vec<_>) = crate::servers::slips(server).into_iter().unzip();
    match is_held.contains(&false) {
        true => Check::failed(name, slips.join(" ")),
        false if !slips.is_empty() => Check::note(name, slips.join(" ")),
        false => {
            Check::new(name, Ok(format!("Connects. Tools: {}.", server.known_tools().map_or(0, |tools| tools.len()))))
        }
    }
}
