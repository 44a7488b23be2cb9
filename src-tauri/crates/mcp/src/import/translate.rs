//! One server as any client writes it, in our terms.

use std::path::Path;

use indexmap::IndexMap;
use readback_types::{Approval, Exposure, ServerConfig};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::command_line::assignment;
use super::{Draft, Whence, complete_address, oauth, split_command};
use crate::entry::{self, DEFAULT_TIMEOUT};
use crate::secrets::references;

/// Other clients count a timeout in milliseconds. One this large cannot be meant in seconds.
const SURELY_MILLISECONDS: f64 = 5000.0;
const LONGEST_NAME: usize = 60;
const PLACEHOLDER_SIGNS: [&str; 7] = ["your_", "your-", "/path/to", "_here", "-here", "/users/username", "xxxx"];
/// Keys that are translated, or that mean nothing to us.
const KNOWN_KEYS: &str = "name type transport command args env environment env_vars cwd url serverUrl httpUrl headers \
    http_headers env_http_headers bearer_token bearer_token_env_var oauth auth scopes enabled disabled timeout tool_timeout_sec \
    startup_timeout_sec startup_timeout_ms protocol description exposure toolExposure toolApproval enabled_tools \
    disabled_tools disabledTools includeTools excludeTools tools notSecret gallery version source";

pub(super) fn draft(name: Option<&str>, entry: &Value, Whence { project, is_claude_code }: Whence) -> Draft {
    // Of the clients that have a `callbackPort`, only Claude Code wants a `type`.
    let is_claude_code = is_claude_code.unwrap_or(entry["type"].is_string());
    let mut reader = Reader { entry, project, is_claude_code, notes: Vec::new(), problem: None };
    let config = reader.config();
    let name = name.map(plain_name).filter(|name| !name.is_empty()).unwrap_or_else(|| guessed_name(&config));
    Draft { name, config, notes: reader.notes, problem: reader.problem }
}

struct Reader<'a> {
    entry: &'a Value,
    project: Option<&'a Path>,
    is_claude_code: bool,
    notes: Vec<String>,
    problem: Option<String>,
}

impl<'a> Reader<'a> {
    fn config(&mut self) -> ServerConfig {
        let mut config = ServerConfig {
            args: self.list("args"),
            env: self.map(&["env", "environment"]),
            cwd: self.text(&["cwd"]),
            url: self.text(&["url", "serverUrl", "httpUrl"]),
            headers: self.map(&["headers", "http_headers"]),
            oauth: self.oauth(),
            protocol: self.typed("protocol"),
            description: self.typed("description"),
            enabled: (self.typed("enabled") == Some(false) || self.typed("disabled") == Some(true)).then_some(false),
            timeout: self.timeout(),
            exposure: self.typed("exposure"),
            tool_exposure: self.typed("toolExposure").unwrap_or_default(),
            tool_approval: self.typed("toolApproval").unwrap_or_default(),
            not_secret: self.list("notSecret"),
            ..ServerConfig::default()
        };
        complete_address(&mut config);
        self.command(&mut config);
        self.codex_keys(&mut config);
        self.tool_filters(&mut config);
        self.project.iter().for_each(|project| entry::anchor(&mut config, project));
        if config.tool_approval.values().any(|approval| *approval == Approval::Allow) {
            config.tool_approval.retain(|_, approval| *approval != Approval::Allow);
            self.note("Tools that ran without asking will ask, until you allow them here.".into());
        }
        if let Some(url) = config.url.as_mut().filter(|url| self.entry["type"] == "sse" || url.ends_with("/sse")) {
            *url = url.trim_end_matches('/').strip_suffix("/sse").map_or(url.clone(), |base| format!("{base}/mcp"));
            self.note("It was set up for the legacy SSE transport. Streamable HTTP is tried in its place, with /mcp for /sse.".into());
        }
        for (name, value) in
            config.env.iter().chain(&config.headers).filter(|(_, value)| value.starts_with('!') && value.contains(' '))
        {
            self.note(format!("{name} is filled in by running this command: {}", &value[1..]));
        }
        let keys = self.entry.as_object().into_iter().flat_map(|entry| entry.keys().map(String::as_str));
        let unknown: Vec<_> = keys.filter(|key| !KNOWN_KEYS.split(' ').any(|known| known == *key)).collect();
        if let Some(key) = unknown.iter().find(|key| ServerConfig::is_unread_guard(key, &self.entry[**key])) {
            self.problem.get_or_insert(ServerConfig::unread_guard_advice(key));
        }
        if !unknown.is_empty() {
            self.note(format!("Left out, as Readback does not take them: {}.", unknown.join(", ")));
        }
        config
    }

    fn command(&mut self, config: &mut ServerConfig) {
        let mut words = if self.entry["command"].is_array() {
            self.list("command")
        } else {
            Vec::from_iter(self.text(&["command"]))
        };
        if let [line] = words.as_slice()
            && config.args.is_empty()
            && line
                .split_once(' ')
                .is_some_and(|(program, _)| !program.contains(['/', '\\']) || Path::new(program).is_file())
        {
            words = split_command(line).unwrap_or(words);
        }
        let mut words = words.into_iter().peekable();
        while let Some(pair) = words.next_if(|word| assignment(word).is_some() && !word.contains(' ')) {
            config.env.extend(assignment(&pair).map(|(name, value)| (name.into(), value.into())));
        }
        config.command = words.next().filter(|command| !command.is_empty());
        config.args.splice(0..0, words);
    }

    fn codex_keys(&mut self, config: &mut ServerConfig) {
        for name in self.entry["env_vars"].as_array().into_iter().flatten() {
            if let Some(name) = name.as_str().or(name["name"].as_str()) {
                config.env.entry(name.into()).or_insert(format!("${{{name}:-}}"));
            }
        }
        config
            .headers
            .extend(self.map(&["env_http_headers"]).into_iter().map(|(header, name)| (header, format!("${{{name}}}"))));
        let token =
            self.text(&["bearer_token_env_var"]).map(|name| format!("${{{name}}}")).or(self.text(&["bearer_token"]));
        config.headers.extend(token.map(|token| ("Authorization".into(), format!("Bearer {token}"))));
    }

    /// Other clients' lists of the only tools to offer, and of those to leave out.
    fn tool_filters(&mut self, config: &mut ServerConfig) {
        let entry = self.entry;
        for key in ["enabled_tools", "includeTools", "tools"].into_iter().filter(|key| !entry[key].is_null()) {
            config.exposure = Some(Exposure::Hidden);
            config.tool_exposure.extend(self.list(key).into_iter().map(|tool| (tool, Exposure::Codemode)));
        }
        for key in ["disabled_tools", "disabledTools", "excludeTools"] {
            config.tool_exposure.extend(self.list(key).into_iter().map(|tool| (tool, Exposure::Hidden)));
        }
    }

    fn oauth(&mut self) -> Option<Value> {
        let entry = self.entry;
        // Cursor's name for the section. Others keep a fixed token under it.
        let is_cursors = entry["auth"]["CLIENT_ID"].is_string();
        if !is_cursors && !entry["auth"].is_null() {
            self.note("Its \"auth\" setting is left out. Sign in, or add an Authorization header.".into());
        }
        let section = entry[if is_cursors { "auth" } else { "oauth" }].as_object().into_iter().flatten();
        let codex_scopes = entry.as_object().and_then(|entry| entry.get_key_value("scopes"));
        let mut settings = Map::new();
        for (theirs, value) in codex_scopes.into_iter().chain(section).filter(|(_, value)| !value.is_null()) {
            let Some(key) = oauth::our_key(theirs) else {
                self.note(format!("Its OAuth setting \"{theirs}\" is left out."));
                continue;
            };
            let value = match value {
                Value::Array(words) => Vec::from_iter(words.iter().filter_map(Value::as_str)).join(" ").into(),
                Value::String(text) if key == "callbackPort" => text.parse::<u16>().map_or(value.clone(), Value::from),
                Value::String(_) => self.scalar(theirs, value).into(),
                other => other.clone(),
            };
            settings.insert(key.into(), value);
        }
        if self.is_claude_code {
            oauth::redirect_as_claude_code(&mut settings);
        }
        (!settings.is_empty()).then(|| settings.into())
    }

    fn timeout(&mut self) -> Option<f64> {
        match self.number("timeout") {
            Some(ms) if ms >= SURELY_MILLISECONDS => {
                self.note(format!("Its timeout of {ms} is read as milliseconds."));
                Some(ms / 1000.0)
            }
            Some(seconds) => Some(seconds),
            // Codex has one limit for calls and one for starting, and ours serves for both.
            None => {
                let start =
                    self.number("startup_timeout_sec").filter(|seconds| *seconds > DEFAULT_TIMEOUT.as_secs_f64());
                self.number("tool_timeout_sec").into_iter().chain(start).reduce(f64::max)
            }
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn wrong<T>(&mut self, key: &str, expected: &str) -> Option<T> {
        self.problem.get_or_insert(format!("Its \"{key}\" is not {expected}. Correct it, then try again."));
        None
    }

    fn present<'k>(&self, keys: &[&'k str]) -> Option<(&'k str, &'a Value)> {
        keys.iter().map(|key| (*key, &self.entry[key])).find(|(_, value)| !value.is_null())
    }

    fn typed<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let (key, value) = self.present(&[key])?;
        serde_json::from_value(value.clone()).ok().or_else(|| self.wrong(key, "valid"))
    }

    fn number(&mut self, key: &str) -> Option<f64> {
        let number = self.text(&[key])?.parse().ok().filter(|number: &f64| number.is_finite());
        number.or_else(|| self.wrong(key, "a number"))
    }

    fn text(&mut self, keys: &[&str]) -> Option<String> {
        let (key, value) = self.present(keys)?;
        self.scalar(key, value).map(|text| text.trim().into())
    }

    fn list(&mut self, key: &str) -> Vec<String> {
        let items =
            self.present(&[key]).and_then(|(key, value)| value.as_array().or_else(|| self.wrong(key, "a list")));
        items.into_iter().flatten().filter_map(|item| self.scalar(key, item)).collect()
    }

    fn map(&mut self, keys: &[&str]) -> IndexMap<String, String> {
        let pairs =
            self.present(keys).and_then(|(key, value)| value.as_object().or_else(|| self.wrong(key, "an object")));
        let set = pairs.into_iter().flatten().filter(|(_, value)| !value.is_null());
        set.filter_map(|(name, value)| Some((name.clone(), self.scalar(name, value)?))).collect()
    }

    fn scalar(&mut self, key: &str, value: &Value) -> Option<String> {
        let written = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return self.wrong(key, "text"),
        };
        let lower = written.to_lowercase();
        if PLACEHOLDER_SIGNS.iter().any(|sign| lower.contains(sign)) || (lower.contains('<') && lower.ends_with('>')) {
            self.note(format!("{key} seems to hold a placeholder. Put your own value in its place."));
        }
        Some(
            references(&written)
                .fold(written.clone(), |text, reference| text.replace(reference, &self.variable(reference))),
        )
    }

    /// An editor's `${...}`, in terms that we expand.
    fn variable(&mut self, reference: &str) -> String {
        let name = &reference[2..reference.len() - 1];
        match (name, name.strip_prefix("input:"), self.project) {
            ("userHome", ..) => std::env::home_dir().map_or(reference.into(), |home| home.display().to_string()),
            ("/" | "pathSeparator", ..) => std::path::MAIN_SEPARATOR_STR.into(),
            ("workspaceFolder", _, Some(project)) => project.display().to_string(),
            ("workspaceFolder", ..) => {
                self.note("Put a folder in the place of ${workspaceFolder}.".into());
                reference.into()
            }
            (_, Some(input), _) => {
                let variable = input.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                self.note(format!("VS Code asked for \"{input}\". Put the value in the place of ${{{variable}}}, or set that variable."));
                format!("${{{variable}}}")
            }
            _ => reference.into(),
        }
    }
}

fn plain_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").chars().take(LONGEST_NAME).collect()
}

/// `memory` for `npx -y @modelcontextprotocol/server-memory`, and `linear` for `https://mcp.linear.app/mcp`.
pub fn guessed_name(config: &ServerConfig) -> String {
    const RUNNERS: &str =
        "npx bunx pnpm dlx yarn uvx uv pipx run tool docker podman node deno bun python python3 cmd /c mcp-remote";
    const FILLER: &str = "mcp server servers www api app com org io dev ai net modelcontextprotocol index main dist build bin lib cli src js py mjs";
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    let words: Vec<_> = config.url.iter().chain(&config.command).chain(&config.args).map(String::as_str).collect();
    let takes_value =
        |at: usize| at > 0 && is_in("-e --env -v --mount --name --from --with --directory --python", words[at - 1]);
    let is_subject = |(at, word): &(usize, &&str)| {
        !word.starts_with('-')
            && !takes_value(*at)
            && !is_in(RUNNERS, word)
            && !is_in(RUNNERS, word.rsplit('/').next().unwrap_or_default())
    };
    let subject = words.iter().enumerate().find(is_subject).map_or("", |(_, word)| word);
    let subject = match url::Url::parse(subject).ok().filter(|url| url.has_host()) {
        Some(url) => url.domain().unwrap_or("local").to_owned(),
        // What stands before a package's own folder names some other project.
        None => subject.rsplit("node_modules").next().unwrap_or_default().replace(":latest", ""),
    };
    let telling = |part: &str| {
        let without_version = part.trim_start_matches('@').split(['@', '=']).next().unwrap_or_default();
        Vec::from_iter(without_version.split(['-', '_', '.']).filter(|word| !is_in(FILLER, word))).join("-")
    };
    subject
        .rsplit(['/', '\\'])
        .map(|part| plain_name(&telling(part)))
        .find(|name| !name.is_empty())
        .unwrap_or("server".into())
}
