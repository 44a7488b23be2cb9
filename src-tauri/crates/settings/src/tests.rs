//! The settings files, as people write them and as we save them.

use std::fs;

use readback_types::{ErrorCode, ModelRef, ServerConfig};
use serde_json::json;
use tempfile::TempDir;

use crate::{Home, PreferenceChange, Settings, SettingsFile};

/// A fresh home with no keychain and a fixed environment.
pub fn with_file(file: SettingsFile, content: impl AsRef<[u8]>) -> (TempDir, Settings) {
    let folder = TempDir::new().unwrap();
    let environment = |name: &str| match name {
        "OPENAI_API_KEY" => Some(" from-variable\n".to_owned()),
        "TOKEN" => Some("t0ken".to_owned()),
        _ => None,
    };
    let home = Home::open(Some(folder.path().into())).unwrap();
    let settings = Settings::new(home.clone(), environment, crate::secrets::tests::in_memory_only(home));
    fs::write(settings.path(file), content).unwrap();
    (folder, settings)
}

fn saved(settings: &Settings, file: SettingsFile) -> String {
    fs::read_to_string(settings.path(file)).unwrap()
}

#[test]
fn editors_marks_comments_and_encodings_change_nothing() {
    let text =
        "{\r\n  // mine\r\n  \"threshold\": 0.9, /* x */\r\n  \"locale\": \"de_DE.UTF-8\",\r\n  \"other\": 1,\r\n}";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        let preferences = with_file(SettingsFile::Settings, bytes).1.preferences().unwrap();
        assert_eq!((preferences.threshold, preferences.locale.as_deref()), (0.9, Some("de-DE")));
    }
}

#[test]
fn an_empty_file_and_nulls_mean_the_defaults() {
    for text in ["", " \n", "// later\n", r#"{"threshold": null, "defaultExtractor": "", "locale": " "}"#] {
        let preferences = with_file(SettingsFile::Settings, text).1.preferences().unwrap();
        assert_eq!((preferences.threshold, preferences.locale), (0.8, None));
        assert_eq!(preferences.default_extractor, ModelRef::new("local", "extractor"));
    }
}

#[test]
fn pis_two_part_default_model_is_read_and_replaced() {
    let (_folder, settings) =
        with_file(SettingsFile::Settings, r#"{"defaultProvider": "openrouter", "defaultModel": "qwen/qwen3"}"#);
    assert_eq!(settings.preferences().unwrap().default_model, Some(ModelRef::new("openrouter", "qwen/qwen3")));
    let chosen = Some(ModelRef::new("openai", "gpt-4o"));
    settings.set_preference(PreferenceChange::DefaultModel(chosen.clone())).unwrap();
    assert_eq!(settings.preferences().unwrap().default_model, chosen);
}

#[test]
fn a_wrong_value_is_named_with_its_line() {
    for (value, cause) in [
        (r#""threshold": 80"#, "from 0 to 1"),
        (r#""threshold": "high""#, "\"threshold\""),
        (r#""locale": "German""#, "such as en-US"),
        (r#""defaultModel": "gpt-4o""#, "provider/id"),
        (r#""defaultClassifier": "jev""#, "provider/id"),
        (r#""fieldThresholds": {"total": -1}"#, "\"total\""),
    ] {
        let error = with_file(SettingsFile::Settings, format!("{{\n\n{value}\n}}")).1.preferences().unwrap_err();
        assert!(error.message.contains("settings.json, line 3") && error.message.contains(cause), "{error}");
    }
}

#[test]
fn a_broken_file_is_named_with_its_line_and_never_overwritten() {
    for (text, advice) in [
        ("{\n\"a\": 1\n\"b\": 2}", "Correct the JSON"),
        ("{\n\"a\": “b”}", "straight double quotes"),
        ("{\n\"cwd\": \"C:\\Users\\me\"}", "backslash"),
        ("\n[1]", "expected an object"),
    ] {
        let (_folder, settings) = with_file(SettingsFile::Mcp, text);
        let refusal = settings.save_server("x", &ServerConfig::default(), None).unwrap_err();
        for error in [settings.servers().unwrap_err(), refusal] {
            assert_eq!(error.code, ErrorCode::Settings);
            assert!(error.message.contains("mcp.json, line 2") && error.message.contains(advice), "{error}");
        }
        assert_eq!(saved(&settings, SettingsFile::Mcp), text);
    }
}

#[test]
fn a_save_keeps_comments_order_and_unknown_keys() {
    let before = r#"{
  "$schema": "x", // why
  "mcpServers": {
    "shop": {
      // slow
      "timeout": 2,
      "command": "old",
      "future": { "big": 12345678901234567890123 }
    }
  }
}
"#;
    let (_folder, settings) = with_file(SettingsFile::Mcp, before);
    let config = settings.servers().unwrap()["shop"].clone().unwrap();
    settings.save_server("shop", &ServerConfig { command: Some("new".into()), ..config }, None).unwrap();
    assert_eq!(saved(&settings, SettingsFile::Mcp), before.replace("old", "new"));
}

#[test]
fn any_text_survives_a_save() {
    let (_folder, settings) = with_file(SettingsFile::Settings, "");
    let text = "a \"b\" \\n \\ C:\\new\n\t\u{1}\u{2028} // 🧾 */ z";
    settings.set_preference(PreferenceChange::Instructions(Some(text.into()))).unwrap();
    settings.set_field_threshold(text, Some(0.5)).unwrap();
    settings.set_field_threshold(text, Some(0.6)).unwrap();
    let written: serde_json::Value = serde_json::from_str(&saved(&settings, SettingsFile::Settings)).unwrap();
    assert_eq!(written, json!({"instructions": text, "fieldThresholds": {text: 0.6}}));
}

#[test]
fn a_key_written_twice_is_refused_until_it_is_set() {
    let (_folder, settings) = with_file(SettingsFile::Settings, r#"{"threshold": 0.5, "threshold": 0.6}"#);
    assert!(settings.preferences().unwrap_err().message.contains("duplicate"));
    settings.set_preference(PreferenceChange::Threshold(Some(0.9))).unwrap();
    assert_eq!(settings.preferences().unwrap().threshold, 0.9);
}

#[test]
fn parallel_saves_all_land() {
    let (_folder, settings) = with_file(SettingsFile::Settings, "{}");
    std::thread::scope(|scope| {
        for number in 0..8 {
            let settings = &settings;
            scope.spawn(move || settings.set_field_threshold(&format!("field{number}"), Some(0.5)).unwrap());
        }
    });
    assert_eq!(settings.preferences().unwrap().field_thresholds.len(), 8);
}

#[cfg(unix)]
#[test]
fn the_home_is_private_and_a_linked_file_stays_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, settings) = with_file(SettingsFile::Mcp, "");
    let dotfile = folder.path().join("dotfile");
    fs::write(&dotfile, "{}").unwrap();
    symlink(&dotfile, settings.path(SettingsFile::Settings)).unwrap();
    settings.set_preference(PreferenceChange::Threshold(Some(0.7))).unwrap();
    assert!(settings.path(SettingsFile::Settings).is_symlink());
    assert!(fs::read_to_string(dotfile).unwrap().contains("0.7"));
    assert_eq!(settings.home().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn one_bad_server_spares_the_others_and_quotes_no_secret() {
    let text = r#"{"mcpServers": {
        "good": {"command": "x", "args": ["--port", 3000], "env": {"DEBUG": true}},
        "bad": {"command": "x", "env": "TOKEN=hunter2"}
    }}"#;
    let servers = with_file(SettingsFile::Mcp, text).1.servers().unwrap();
    let good = servers["good"].as_ref().unwrap();
    assert_eq!((good.args[1].as_str(), good.env["DEBUG"].as_str()), ("3000", "true"));
    let problem = servers["bad"].as_ref().unwrap_err().to_string();
    assert!(problem.contains("line 3") && problem.contains("\"env\"") && !problem.contains("hunter2"), "{problem}");
}

#[test]
fn servers_in_another_clients_layout_are_not_taken_for_none() {
    for text in [r#"{"servers": {"a": {"command": "x"}}}"#, r#"{"a": {"command": "x"}}"#] {
        assert!(with_file(SettingsFile::Mcp, text).1.servers().unwrap_err().message.contains("mcpServers"));
    }
}

#[test]
fn variables_and_secrets_expand() {
    let (_folder, settings) = with_file(SettingsFile::Mcp, "");
    settings.secrets().set("pin", "1234").unwrap();
    let expanded = settings.expand("${TOKEN} ${env:TOKEN} ${NONE:-x} ${secret:pin} $TOKEN $${TOKEN} ${ 5$");
    assert_eq!(expanded.unwrap(), "t0ken t0ken x 1234 $TOKEN ${TOKEN} ${ 5$");
    assert!(settings.expand("${NONE}").unwrap_err().message.contains("NONE is not set"));
}

#[test]
fn damaged_files_never_panic_and_are_either_saved_whole_or_left_alone() {
    let sound = r#"{"mcpServers": {"é": {"command": "a", "args": [1, "${TOKEN}🧾"], /* c */ "env": {"A": true}}},
        "providers": {"p": {"baseUrl": "http://x", "apiKey": "$A", "models": [{"id": "m"}]}}, "threshold": 0.5}"#;
    let mut random = fastrand::Rng::with_seed(7);
    let (_folder, settings) = with_file(SettingsFile::Mcp, "");
    for round in 0..600 {
        let mut bytes = sound.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..3) {
                0 => drop(bytes.remove(at)),
                _ => bytes.insert(at, *random.choice(b"{}[]\",:\\/$\n\xff0").unwrap()),
            }
        }
        SettingsFile::ALL.into_iter().for_each(|file| fs::write(settings.path(file), &bytes).unwrap());
        let _ = (settings.servers(), settings.providers(), settings.preferences());
        let _ = settings.expand(&String::from_utf8_lossy(&bytes));
        if round % 10 == 0 && settings.set(SettingsFile::Mcp, &["mcpServers", "new"], Some(json!({}))).is_err() {
            assert_eq!(fs::read(settings.path(SettingsFile::Mcp)).unwrap(), bytes);
        }
    }
}
