//! `mcp add`.

use readback_types::{Exposure, Result, ServerConfig};
use readback_workbench::servers::{ServerChange, anchor};
use serde_json::{Map, json};

use super::sealing::SealingArgs;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// The address of a streamable HTTP server
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// An environment variable for the command. A secret value goes to the secret store
    #[arg(long, short, value_name = "KEY=VALUE", value_parser = parse_pair, conflicts_with = "url")]
    env: Vec<(String, String)>,
    /// The folder that the command runs in
    #[arg(long, value_name = "DIR", conflicts_with = "url")]
    cwd: Option<String>,
    /// A header for each request. A secret value goes to the secret store
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = parse_pair, requires = "url")]
    header: Vec<(String, String)>,
    /// Send this variable's value as a bearer token
    #[arg(long, value_name = "VAR", requires = "url")]
    bearer_token_env_var: Option<String>,
    /// A client that you registered with the service
    #[arg(long, value_name = "ID", requires = "url")]
    oauth_client_id: Option<String>,
    /// That client's secret, or a ${VAR}
    #[arg(long, value_name = "SECRET", requires = "oauth_client_id")]
    oauth_client_secret: Option<String>,
    /// The port of that client's redirect address
    #[arg(long, value_name = "PORT", requires = "url")]
    oauth_callback_port: Option<u16>,
    /// How long a request may stay silent [default: 60]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// What the server offers, for the model
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// How its tools reach the model
    #[arg(long, value_name = "codemode|direct|hidden", value_parser = parse_exposure)]
    exposure: Option<Exposure>,
    #[command(flatten)]
    sealing: SealingArgs,
    /// Replace a server of the same name, and keep its rules
    #[arg(long)]
    replace: bool,
    /// The program and its arguments
    #[arg(last = true, value_name = "COMMAND", required_unless_present = "url")]
    command: Vec<String>,
}

pub fn parse_pair(written: &str) -> Result<(String, String), &'static str> {
    let at = written.find(['=', ':']).filter(|at| *at > 0).ok_or("write it as KEY=VALUE")?;
    let (key, value) = (&written[..at], &written[at + 1..]);
    Ok((key.trim().into(), if written[at..].starts_with(':') { value.trim() } else { value }.into()))
}

fn parse_exposure(written: &str) -> Result<Exposure, &'static str> {
    serde_json::from_value(json!(written)).map_err(|_| "write codemode, direct or hidden")
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let oauth = [
        ("clientId", json!(args.oauth_client_id)),
        ("clientSecret", json!(args.oauth_client_secret)),
        ("callbackPort", json!(args.oauth_callback_port)),
    ];
    let oauth: Map<_, _> =
        oauth.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)).collect();
    let bearer = args.bearer_token_env_var.map(|name| ("Authorization".into(), format!("Bearer ${{{name}}}")));
    let mut words = args.command.into_iter();
    let mut config = ServerConfig {
        command: words.next(),
        args: words.collect(),
        env: args.env.into_iter().collect(),
        cwd: args.cwd,
        url: args.url,
        headers: args.header.into_iter().chain(bearer).collect(),
        oauth: (!oauth.is_empty()).then(|| oauth.into()),
        timeout: args.timeout,
        description: args.description,
        exposure: args.exposure,
        ..ServerConfig::default()
    };
    anchor(&mut config, &std::env::current_dir().unwrap_or_default());
    let (workbench, name) = (&context.workbench, args.name);
    let sealing = args.sealing.among(workbench.preview_server(config.clone(), None, None).await?.values.iter())?;
    let preview = match args.replace {
        true => workbench.replace_server(name.clone(), config, sealing).await?.preview,
        false => workbench.save_server(name.clone(), config, false, Some(sealing), None).await?.preview,
    };
    if let Some(value) = args.exposure.filter(|_| args.replace) {
        workbench.change_server(name.clone(), ServerChange::Exposure { value }).await?;
    }
    if context.json {
        output::json(&json!({ "name": name, "target": preview.target, "secrets": preview.secrets }));
    }
    note!("Added \"{name}\": {}", preview.target);
    if !preview.secrets.is_empty() {
        note!("In the secret store: {}.", preview.secrets.join(", "));
    }
    note!("`readback mcp test {name}` tries it.");
    Ok(())
}
