//! From an entry of `mcp.json` to the program to start or the address to call.

mod environment;
mod shell;

use std::env::{join_paths, split_paths};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};
use indexmap::{IndexMap, IndexSet};
use readback_secrets::{is_secret_name, is_setting};
use readback_types::{Error, ErrorCode, Result, ServerConfig};
use url::Url;

use self::environment::{Environment, key};
pub(crate) use self::shell::LoginPath;
use crate::entry::{self, settings_error};
use crate::log::Log;
use crate::pool::Shared;
use crate::secrets;

/// How old the login shell's answer may be before a missing command is blamed on it.
const RECENT: Duration = Duration::from_secs(3);

pub(crate) enum Target {
    Program(Program),
    Address(Address),
}

pub(crate) struct Program {
    pub path: PathBuf,
    pub args: Vec<String>,
    pub environment: Environment,
    pub folder: Option<PathBuf>,
}

pub(crate) struct Address {
    pub url: Url,
    pub headers: HeaderMap,
}

pub(crate) async fn resolve(config: &ServerConfig, shared: &Arc<Shared>, log: &Arc<Log>) -> Result<Target> {
    let mut environment = environment::inherited(&shared.host.private_variables());
    let mut expanded = expand(config, shared, log).await?;
    if expanded.url.is_none() {
        environment.extend(desktop_path(shared).await.map(|path| (key("PATH"), path)));
    }
    let written = config.env.values().chain(config.headers.values());
    for ((name, value), written) in expanded.env.iter_mut().chain(&mut expanded.headers).zip(written) {
        if let Some(line) = written.strip_prefix('!') {
            *value = shell::output_of(line, &environment).await.map_err(|error| error.during(name))?;
            let is_phrase = value.contains(' ') && !value.contains(|c: char| c.is_ascii_digit());
            if !is_setting(value) && (is_secret_name(name) || !is_phrase) && !config.not_secret.contains(name) {
                log.hide(value);
            }
        }
    }
    let inherited = environment.iter().filter(|_| expanded.url.is_none());
    inherited
        .filter_map(|(name, value)| name.to_str().zip(value.to_str()))
        .filter(|(name, _)| !config.not_secret.iter().any(|cleared| cleared == name))
        .for_each(|(name, value)| log.hide_variable(name, value));
    match &expanded.url {
        Some(url) => Ok(Target::Address(Address { url: entry::parse_url(url)?, headers: headers(&expanded.headers)? })),
        None => program(expanded, environment, shared).await.map(Target::Program),
    }
}

/// The login shell's `PATH` ahead of ours, if we were not started from a shell.
pub(crate) async fn desktop_path(shared: &Shared) -> Option<OsString> {
    shared.host.started_from_desktop().then_some(())?;
    let environment = environment::inherited(&shared.host.private_variables());
    let login = shared.login_path.get(&environment, Duration::MAX).await;
    Some(joined([login.as_ref(), environment.get(&key("PATH"))]))
}

/// Fills in `${...}`, and tells the log which values to strike out.
async fn expand(config: &ServerConfig, shared: &Arc<Shared>, log: &Arc<Log>) -> Result<ServerConfig> {
    let (mut config, log) = (config.clone(), log.clone());
    shared
        .blocking(move |host| {
            let unnamed =
                config.command.iter_mut().chain(&mut config.args).chain(&mut config.cwd).chain(&mut config.url);
            let named = config.env.values_mut().chain(config.headers.values_mut());
            for value in unnamed.chain(named.filter(|value| !value.starts_with('!'))) {
                for reference in secrets::references(value) {
                    let filled = host.expand(reference).unwrap_or_default();
                    match secrets::variable_name(reference).filter(|_| secrets::stored_name(reference).is_none()) {
                        Some(name) if config.not_secret.iter().any(|cleared| cleared == name) => {}
                        Some(name) => log.hide_variable(name, &filled),
                        None => log.hide(&filled),
                    }
                }
                *value = host.expand(value)?;
            }
            secrets::values(&config).iter().filter(|value| value.is_in_clear()).for_each(|value| log.hide(&value.text));
            Ok(config)
        })
        .await
}

fn headers(pairs: &IndexMap<String, String>) -> Result<HeaderMap> {
    let header = |(name, value): (&String, &String)| {
        let bad =
            || settings_error(format!("The header {name:?} holds a character that HTTP forbids. Enter it again."));
        let mut value = HeaderValue::from_str(value.trim()).map_err(|_| bad())?;
        value.set_sensitive(true);
        Ok((HeaderName::try_from(name.trim()).map_err(|_| bad())?, value))
    };
    pairs.iter().map(header).collect()
}

async fn program(config: ServerConfig, mut environment: Environment, shared: &Shared) -> Result<Program> {
    let folder = config.cwd.filter(|cwd| !cwd.is_empty()).map(|cwd| PathBuf::from(with_home(cwd)));
    if let Some(folder) = folder.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(settings_error(format!("The folder {} does not exist. Correct \"cwd\".", folder.display())));
    }
    let command = with_home(config.command.unwrap_or_default().trim().into());
    let base = std::path::absolute(folder.as_deref().unwrap_or(Path::new("."))).unwrap_or_default();
    let find = |folders: &OsString| which::which_in(&command, Some(folders), &base).ok();

    let own = config.env.iter().find(|(name, _)| key(name) == "PATH").map(|(_, folders)| OsString::from(folders));
    let mut folders = joined([own.as_ref(), environment.get(&key("PATH"))]);
    let mut path = find(&folders);
    if path.is_none() && !command.contains('/') {
        folders = joined([Some(&folders), shared.login_path.get(&environment, RECENT).await.as_ref()]);
        path = find(&folders);
    }
    let path = path.ok_or_else(|| not_found(&command, &base, &folders))?;
    environment.insert(key("PATH"), folders);
    environment.extend(config.env.into_iter().map(|(name, value)| (key(name), value.into())));
    Ok(Program { path, args: config.args.into_iter().map(with_home).collect(), environment, folder })
}

fn joined(lists: [Option<&OsString>; 2]) -> OsString {
    let folders: IndexSet<_> = lists.into_iter().flatten().flat_map(split_paths).collect();
    join_paths(folders.iter().filter(|folder| !folder.as_os_str().is_empty())).unwrap_or_default()
}

fn with_home(text: String) -> String {
    match (text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')), std::env::home_dir()) {
        (Some(rest), Some(home)) => format!("{}{rest}", home.display()),
        _ => text,
    }
}

fn not_found(command: &str, base: &Path, folders: &OsString) -> Error {
    let advice = match command {
        "npx" | "node" | "npm" => "Install Node.js",
        "uvx" | "uv" => "Install uv",
        "docker" => "Install Docker",
        "python" => "Try python3",
        _ => "Install it",
    };
    let message = if command.contains(['/', '\\']) && base.join(command).is_file() {
        format!("The file {command} is not executable. Make it so, or make its interpreter the command.")
    } else if command.contains(' ')
        && !base.join(command).parent().is_some_and(|parent| parent != base && parent.is_dir())
    {
        format!("The command \"{command}\" was not found. \"command\" is the program alone: put the rest in \"args\".")
    } else if command.contains(['/', '\\']) {
        format!("The command \"{command}\" was not found. Check the path.")
    } else {
        let searched: Vec<_> = split_paths(folders).map(|folder| folder.display().to_string()).collect();
        format!(
            "The command \"{command}\" was not found. {advice}, or give its full path. Searched: {}.",
            searched.join(", ")
        )
    };
    Error::new(ErrorCode::NotFound, message)
}
