//! `key`: providers' keys. None is taken as an argument, where shell history and other users would see it.

use std::io::{self, IsTerminal};
use std::path::Path;

use readback_types::{Error, Result};
use readback_workbench::preferences::ProviderStatus;
use serde_json::json;

use crate::context::{Context, Exit};
use crate::{input, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save a provider's key, encrypted. It is asked for, or read from standard input
    Set { provider: String },
    /// Delete a provider's saved key
    Remove { provider: String },
    /// Show where each provider's key comes from
    List,
    /// Try a provider's address and key, and list the models that it offers
    Test { provider: String },
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    match command {
        Command::Set { provider } => {
            workbench.save_provider_key(provider.clone(), read_key(&provider).await?).await?;
            note!("Saved. `readback key test {provider}` tries it.");
        }
        Command::Remove { provider } => workbench.remove_provider_key(provider).await?,
        Command::List => list(workbench.providers().await?, context.json),
        Command::Test { provider } => {
            let offered = workbench.test_provider(provider.clone()).await?;
            note!("{provider} works.");
            if context.json || !offered.is_empty() {
                crate::models::print(&offered, context.json);
            }
        }
    }
    Ok(Exit::Done)
}

async fn read_key(provider: &str) -> Result<String> {
    let prompt = format!("Key for {provider} (not shown): ");
    let read = move || match io::stdin().is_terminal() {
        true => rpassword::prompt_password(prompt).map_err(|_| Error::cancelled()),
        false => input::text(Path::new("-")),
    };
    tokio::task::spawn_blocking(read).await.map_err(Error::internal)?
}

fn list(mut providers: Vec<ProviderStatus>, json: bool) {
    providers.retain(|provider| provider.id != "local");
    if json {
        let describe = |provider: &ProviderStatus| {
            let problem = provider.problem.as_ref().or(provider.missing.as_ref());
            json!({"provider": provider.id, "key": provider.key, "ready": provider.is_ready(), "problem": problem})
        };
        return output::json(&Vec::from_iter(providers.iter().map(describe)));
    }
    let row = |provider: ProviderStatus| {
        let key = provider.key.map_or("Needs no key.".into(), |key| key.to_string());
        [provider.id, provider.problem.or(provider.missing).unwrap_or(key)]
    };
    output::table(["PROVIDER", "KEY"], providers.into_iter().map(row));
}
