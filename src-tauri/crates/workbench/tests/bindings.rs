//! The window's generated types match the Rust ones.

use std::path::Path;
use std::{env, fs};

#[test]
fn generated_types_are_current() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/api/bindings.ts");
    let generated = readback_workbench::api::typescript();
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(&file, &generated).unwrap();
    }
    assert!(fs::read_to_string(&file).unwrap() == generated, "ui/src/api/bindings.ts is stale: run scripts/bindings");
}
