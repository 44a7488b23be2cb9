//! Lists the files of `lang/`, so that adding a language is adding a file.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=lang");
    let mut codes = Vec::new();
    for entry in fs::read_dir("lang")? {
        codes.extend(entry?.file_name().to_string_lossy().strip_suffix(".toml").map(str::to_owned));
    }
    // A phrase that two files list has the meaning that the first gives it.
    codes.sort_by_key(|code| (code != "en", code == "other", code.clone()));
    let file = |code| format!(r#"("{code}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/lang/{code}.toml"))),"#);
    let files: String = codes.iter().map(file).collect();
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("languages.rs"), format!("&[{files}]"))
}
