//! What the Settings screen and `readback doctor` show and change: defaults, providers, on-device models and permissions.

mod checkup;
mod ocr;
mod on_device;
mod permissions;
mod providers;

pub use checkup::{Check, Health, check_without_record};
pub(crate) use ocr::engine_finder;
pub(crate) use on_device::Downloads;
pub use on_device::OnDeviceModel;
pub use permissions::Permission;
pub use providers::LocalServer;
pub use readback_settings::{
    AccountSetting, Kept, KeySource, NewModel, NewProvider, PreferenceChange, Preferences, ProviderStatus,
};

use readback_settings::Settings;
use readback_types::{ModelInfo, ModelKind, Result};

pub use crate::grants::Allowed;
use crate::workbench::blocking;
use crate::{Topic, Workbench};

commands! {
    preferences() -> Preferences;
    set_preference(change: PreferenceChange) -> ();
    set_field_threshold(field: String, threshold: Option<f64>) -> ();
    usable_models(kind: ModelKind) -> Vec<ModelInfo>;

    providers() -> Vec<ProviderStatus>;
    add_provider(provider: NewProvider) -> ();
    remove_provider(provider: String) -> ();
    set_provider_address(provider: String, base_url: String) -> ();
    set_provider_account(provider: String, setting: AccountSetting, value: String) -> ();
    save_provider_key(provider: String, key: String) -> Kept;
    remove_provider_key(provider: String) -> ();
    test_provider(provider: String) -> Vec<ModelInfo>;
    add_model(provider: String, model: NewModel) -> ();
    remove_model(provider: String, id: String, kind: ModelKind) -> ();
    find_local_servers(ports: Vec<u16>) -> Vec<LocalServer>;
    add_local_server(port: u16) -> String;

    on_device_models() -> Vec<OnDeviceModel>;
    download_model(model: String) -> ();
    pause_download(model: String) -> ();
    delete_download(model: String) -> ();
    set_model_folder(model: String, folder: Option<String>) -> ();

    permissions() -> Vec<Permission>;
    revoke_permission(id: String) -> ();
    allow_hosted_path(path: std::path::PathBuf) -> ();

    checkup() -> Vec<Check>;
}

impl Workbench {
    pub async fn preferences(&self) -> Result<Preferences> {
        self.settings.preferences()
    }

    pub async fn set_preference(&self, change: PreferenceChange) -> Result<()> {
        self.change_settings(move |settings| settings.set_preference(change)).await
    }

    pub async fn set_field_threshold(&self, field: String, threshold: Option<f64>) -> Result<()> {
        self.change_settings(move |settings| settings.set_field_threshold(field.trim(), threshold)).await
    }

    /// The models whose providers have all that a call needs. Chat models follow the readers, as they can serve as one.
    pub async fn usable_models(&self, kind: ModelKind) -> Result<Vec<ModelInfo>> {
        let ready = self.settings.providers()?.into_iter().filter(ProviderStatus::is_ready);
        let models = ready.flat_map(|provider| provider.models).map(|model| model.info);
        let (mut usable, others): (Vec<_>, Vec<_>) = models.partition(|model| model.kind == kind);
        for chat in others.into_iter().filter(|model| model.kind == ModelKind::Chat) {
            if !usable.iter().any(|model| model.reference() == chat.reference()) {
                usable.push(chat);
            }
        }
        Ok(usable)
    }

    /// Makes a change, which may wait for a lock or the keychain, and announces it.
    async fn change_settings<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Settings) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let outcome = self.with_settings(change).await;
        self.events.changed(Topic::Settings);
        outcome
    }

    async fn with_settings<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Settings) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let settings = self.settings.clone();
        blocking(move || work(&settings)).await
    }
}

/// The variables that no child inherits: providers' keys, and the secrets that a server's entry names for itself.
pub(crate) fn private_variables(settings: &Settings) -> Vec<String> {
    let servers = settings.servers().unwrap_or_default();
    let of_servers = servers.values().flatten().flat_map(readback_mcp::secrets::variables);
    settings.key_variables().into_iter().chain(of_servers).collect()
}
