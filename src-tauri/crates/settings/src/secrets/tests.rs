//! The secret store on a keychain that can fail. `tests/product/secrets.rs` uses a real one.

use std::sync::Arc;

use secrecy::ExposeSecret;
use tempfile::TempDir;

use super::*;

/// Windows takes no more in one entry.
const ENTRY_BYTES: usize = 2560;

/// `None`: not running.
#[derive(Clone, Default)]
struct SmallKeychain(Arc<Mutex<Option<HashMap<String, String>>>>);

impl SmallKeychain {
    fn running() -> Self {
        Self(Arc::new(Mutex::new(Some(HashMap::new()))))
    }

    fn secrets(&self, home: Home) -> Secrets {
        Secrets { keychain: Box::new(self.clone()), ..Secrets::new(home) }
    }

    /// As a new process would open it.
    fn open(&self, folder: &TempDir) -> Secrets {
        self.secrets(Home::open(Some(folder.path().into())).unwrap())
    }
}

impl Keychain for SmallKeychain {
    fn get(&self, entry: &str) -> keyring::Result<String> {
        self.0.lock().as_ref().ok_or(keyring::Error::NoDefaultStore)?.get(entry).cloned().ok_or(keyring::Error::NoEntry)
    }

    fn set(&self, entry: &str, value: &str) -> keyring::Result<()> {
        if value.len() * 2 > ENTRY_BYTES {
            return Err(keyring::Error::TooLong("password".into(), ENTRY_BYTES as u32));
        }
        self.0.lock().as_mut().ok_or(keyring::Error::NoDefaultStore)?.insert(entry.into(), value.into());
        Ok(())
    }
}

pub fn in_memory_only(home: Home) -> Secrets {
    let secrets = SmallKeychain::default().secrets(home);
    secrets.allow_memory();
    secrets
}

fn value(secrets: &Secrets, name: &str) -> Option<String> {
    secrets.get(name).unwrap().map(|secret| secret.expose_secret().to_owned())
}

fn vault_text(folder: &TempDir) -> String {
    std::fs::read_to_string(folder.path().join(FILE)).unwrap_or_default()
}

#[test]
fn a_token_larger_than_a_keychain_entry_survives_a_restart_and_is_not_in_clear() {
    let (folder, keychain, token) = (TempDir::new().unwrap(), SmallKeychain::running(), "token-".repeat(1024));
    assert_eq!(keychain.open(&folder).set("oauth", &token), Ok(Kept::Saved));
    assert_eq!(value(&keychain.open(&folder), "oauth"), Some(token));
    assert!(
        !vault_text(&folder).contains("token-") && !vault_text(&folder).contains(&BASE64_STANDARD.encode("token-"))
    );
}

#[test]
fn the_master_key_is_never_replaced_while_a_value_depends_on_it() {
    let (folder, keychain) = (TempDir::new().unwrap(), SmallKeychain::running());
    keychain.open(&folder).set("first", "1").unwrap();
    let before = vault_text(&folder);

    let stranger = SmallKeychain::running();
    assert!(stranger.open(&folder).set("second", "2").unwrap_err().message.contains("master key"));
    assert!(stranger.open(&folder).check().is_err());
    assert_eq!(*stranger.0.lock(), Some(HashMap::new()));
    assert_eq!(vault_text(&folder), before);
    assert_eq!(value(&keychain.open(&folder), "first").as_deref(), Some("1"));

    stranger.open(&folder).delete("first").unwrap();
    assert_eq!(stranger.open(&folder).set("second", "2"), Ok(Kept::Saved));
}

#[test]
fn first_saves_side_by_side_share_one_master_key() {
    let (folder, keychain) = (TempDir::new().unwrap(), SmallKeychain::running());
    let names = ["a", "b", "c", "d"];
    std::thread::scope(|scope| {
        for name in names {
            scope.spawn(|| keychain.open(&folder).set(name, name).unwrap());
        }
    });
    assert!(names.iter().all(|name| value(&keychain.open(&folder), name).as_deref() == Some(name)));
    assert_eq!(keychain.0.lock().as_ref().unwrap().len(), 1);
}

#[test]
fn with_no_keychain_a_secret_is_refused_or_held_in_memory() {
    let (folder, keychain) = (TempDir::new().unwrap(), SmallKeychain::default());
    let secrets = keychain.open(&folder);
    assert!(secrets.set("key", "value").unwrap_err().message.contains("${VAR}"));
    secrets.allow_memory();
    assert_eq!(secrets.set("key", "value"), Ok(Kept::UntilExit));
    assert_eq!(value(&secrets, "key").as_deref(), Some("value"));
    assert_eq!(value(&keychain.open(&folder), "key"), None);
    assert_eq!(vault_text(&folder), "");
}

#[test]
fn a_value_moved_to_another_name_or_a_damaged_vault_is_refused() {
    let (folder, keychain) = (TempDir::new().unwrap(), SmallKeychain::running());
    let secrets = keychain.open(&folder);
    secrets.set("provider.openai", "value").unwrap();
    std::fs::write(folder.path().join(FILE), vault_text(&folder).replace("openai", "other")).unwrap();
    assert!(secrets.get("provider.other").unwrap_err().message.contains("damaged"));

    std::fs::write(folder.path().join(FILE), "{\"keyId\":").unwrap();
    assert!(secrets.set("new", "value").unwrap_err().message.contains("damaged"));
    assert_eq!(vault_text(&folder), "{\"keyId\":");
}
