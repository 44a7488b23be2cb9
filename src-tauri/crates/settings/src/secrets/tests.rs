//! The secret store, on a stand-in keychain.
