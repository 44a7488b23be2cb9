//! Secrets, encrypted in `secrets.json` under one master key that only the OS keychain holds.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use chacha20poly1305::aead::{Aead, Generate, KeyInit, Payload};
use chacha20poly1305::{Key, XChaCha20Poly1305, XNonce};
use parking_lot::Mutex;
use readback_types::{Error, Result};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::home::Home;
use crate::settings_error;

const FILE: &str = "secrets.json";

/// How long a secret that was just set will last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "SecretKept")]
pub enum Kept {
    Saved,
    /// There is no keychain, so it is only in memory.
    UntilExit,
}

/// Every method may block on the disk or the keychain. Only `get`, `set`, `check` and `has_keychain` touch the keychain.
pub struct Secrets {
    home: Home,
    keychain: Box<dyn Keychain>,
    /// The master key with its id, once fetched.
    master: Mutex<Option<(String, XChaCha20Poly1305)>>,
    may_use_memory: AtomicBool,
    in_memory: Mutex<HashMap<String, SecretString>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Vault {
    /// Names the master key's keychain entry. Each key gets a new one, so that no key is ever overwritten.
    key_id: String,
    /// Base64 of a nonce and the ciphertext.
    values: BTreeMap<String, String>,
}

trait Keychain: Send + Sync {
    fn get(&self, entry: &str) -> keyring::Result<String>;
    fn set(&self, entry: &str, value: &str) -> keyring::Result<()>;
}

struct SystemKeychain;

impl Keychain for SystemKeychain {
    fn get(&self, entry: &str) -> keyring::Result<String> {
        keyring::Entry::new("readback", entry)?.get_password()
    }

    fn set(&self, entry: &str, value: &str) -> keyring::Result<()> {
        keyring::Entry::new("readback", entry)?.set_password(value)
    }
}

enum MasterKeyError {
    /// The keychain answered, and does not have it.
    Missing,
    NoKeychain(keyring::Error),
}

impl Secrets {
    pub(crate) fn new(home: Home) -> Self {
        Self {
            home,
            keychain: Box::new(SystemKeychain),
            master: Mutex::default(),
            may_use_memory: AtomicBool::new(false),
            in_memory: Mutex::default(),
        }
    }

    pub(crate) fn allow_memory(&self) {
        self.may_use_memory.store(true, Ordering::Relaxed);
    }

    /// Whether `name` has a value, and for how long.
    pub fn kept(&self, name: &str) -> Result<Option<Kept>> {
        if self.in_memory.lock().contains_key(name) {
            return Ok(Some(Kept::UntilExit));
        }
        Ok(self.vault()?.values.contains_key(name).then_some(Kept::Saved))
    }

    /// Whether a keychain answers. It changes nothing.
    pub fn has_keychain(&self) -> bool {
        self.master.lock().is_some() || matches!(self.keychain.get("probe"), Ok(_) | Err(keyring::Error::NoEntry))
    }

    /// The names of the secrets on disk.
    pub fn names(&self) -> Result<Vec<String>> {
        Ok(self.vault()?.values.into_keys().collect())
    }

    pub fn get(&self, name: &str) -> Result<Option<SecretString>> {
        if let Some(secret) = self.in_memory.lock().get(name) {
            return Ok(Some(secret.clone()));
        }
        let vault = self.vault()?;
        let Some(sealed) = vault.values.get(name) else { return Ok(None) };
        let master = self.master_key(&vault.key_id);
        let master = master.map_err(|error| self.explain(error).during(format!("Could not read the secret {name}")))?;
        let damaged = || settings_error(format!("The saved secret {name} is damaged. Enter it again."));
        unseal(&master, name, sealed).map(Some).ok_or_else(damaged)
    }

    pub fn set(&self, name: &str, value: &str) -> Result<Kept> {
        let _lock = self.home.lock(FILE)?;
        let mut vault = self.vault()?;
        match self.master_key_for(&mut vault) {
            Ok(master) => {
                vault.values.insert(name.to_owned(), seal(&master, name, value));
                self.save(&vault)?;
                self.in_memory.lock().remove(name);
                Ok(Kept::Saved)
            }
            Err(MasterKeyError::NoKeychain(_)) if self.may_use_memory.load(Ordering::Relaxed) => {
                self.in_memory.lock().insert(name.to_owned(), value.into());
                Ok(Kept::UntilExit)
            }
            Err(error) => Err(self.explain(error).during(format!("The secret {name} was not saved"))),
        }
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        self.in_memory.lock().remove(name);
        let _lock = self.home.lock(FILE)?;
        let mut vault = self.vault()?;
        vault.values.remove(name).map_or(Ok(()), |_| self.save(&vault))
    }

    /// Proves that the saved secrets can be read and that a new one could be saved.
    pub fn check(&self) -> Result<()> {
        let _lock = self.home.lock(FILE)?;
        let mut vault = self.vault()?;
        // A keychain can answer reads and still refuse writes, so only having a master key is proof.
        self.master_key_for(&mut vault).map_err(|error| self.explain(error))?;
        if vault.values.is_empty() {
            return self.save(&vault);
        }
        vault.values.keys().try_for_each(|name| self.get(name).map(drop))
    }

    fn vault(&self) -> Result<Vault> {
        let bytes = self.home.read(FILE)?;
        if bytes.is_empty() {
            return Ok(Vault::default());
        }
        serde_json::from_slice(&bytes).map_err(|cause| {
            let advice = "Restore it from a backup, or delete it and enter your keys again.";
            settings_error(format!("{} is damaged: {cause}. {advice}", self.home.path().join(FILE).display()))
        })
    }

    fn save(&self, vault: &Vault) -> Result<()> {
        self.home.write(FILE, &format!("{:#}\n", serde_json::json!(vault)))
    }

    fn master_key(&self, id: &str) -> Result<XChaCha20Poly1305, MasterKeyError> {
        // Held throughout, so that parallel callers share one unlock prompt.
        let mut master = self.master.lock();
        if let Some((_, key)) = master.as_ref().filter(|(held, _)| held == id) {
            return Ok(key.clone());
        }
        let encoded = match id {
            "" => Err(keyring::Error::NoEntry),
            _ => self.keychain.get(id),
        };
        let encoded = encoded.map_err(|cause| match cause {
            keyring::Error::NoEntry => MasterKeyError::Missing,
            cause => MasterKeyError::NoKeychain(cause),
        })?;
        let key = BASE64_STANDARD.decode(encoded).ok().and_then(|key| XChaCha20Poly1305::new_from_slice(&key).ok());
        Ok(master.insert((id.to_owned(), key.ok_or(MasterKeyError::Missing)?)).1.clone())
    }

    /// The vault's key. A new one is made only while no value depends on the old.
    fn master_key_for(&self, vault: &mut Vault) -> Result<XChaCha20Poly1305, MasterKeyError> {
        match self.master_key(&vault.key_id) {
            Err(MasterKeyError::Missing) if vault.values.is_empty() => {}
            found => return found,
        }
        vault.key_id = format!("master-key-{}", BASE64_URL_SAFE_NO_PAD.encode(<[u8; 12]>::generate()));
        let key = BASE64_STANDARD.encode(Key::generate());
        self.keychain.set(&vault.key_id, &key).map_err(MasterKeyError::NoKeychain)?;
        // Read back before anything depends on it.
        self.master_key(&vault.key_id)
    }

    fn explain(&self, error: MasterKeyError) -> Error {
        settings_error(match error {
            MasterKeyError::Missing => format!(
                "The keychain does not have the master key of the saved secrets. Unlock or restore the keychain. \
                 If the key is lost for good, delete {} and enter your keys again.",
                self.home.path().join(FILE).display()
            ),
            MasterKeyError::NoKeychain(cause) => {
                let state = match cause {
                    keyring::Error::NoDefaultStore => "No system keychain is running".to_owned(),
                    cause => format!("The system keychain cannot be used ({cause})"),
                };
                format!(
                    "{state}, and secrets are never saved in clear. Start or unlock a keychain, or put the value in \
                     an environment variable and write ${{VAR}} in its place."
                )
            }
        })
    }
}

/// The name is bound in as associated data, so that a value cannot be moved under another name.
fn seal(master: &XChaCha20Poly1305, name: &str, value: &str) -> String {
    let nonce = XNonce::generate();
    let payload = Payload { msg: value.as_bytes(), aad: name.as_bytes() };
    let ciphertext = master.encrypt(&nonce, payload).expect("encryption fails only past 256 GiB");
    BASE64_STANDARD.encode([&nonce[..], &ciphertext].concat())
}

fn unseal(master: &XChaCha20Poly1305, name: &str, sealed: &str) -> Option<SecretString> {
    let bytes = BASE64_STANDARD.decode(sealed).ok()?;
    let (nonce, ciphertext) = bytes.split_first_chunk::<24>()?;
    let clear = master.decrypt(&XNonce::from(*nonce), Payload { msg: ciphertext, aad: name.as_bytes() }).ok()?;
    String::from_utf8(clear).ok().map(SecretString::from)
}

#[cfg(test)]
pub(crate) mod tests;
