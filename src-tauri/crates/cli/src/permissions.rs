//! `permissions`: what runs without asking, and taking it back.

use readback_types::Result;
use readback_workbench::preferences::{Allowed, Permission};

use crate::context::{Context, Exit};
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every yes that stands, with the settings files' rules that allow
    List,
    /// Take permissions back. Scripts that are running ask again at their next call
    Revoke {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::List => {
            let permissions = context.workbench.permissions().await?;
            match context.json {
                true => output::json(&permissions),
                false => output::table(["PERMISSION", "LASTS", "SESSION", "ALLOWS"], permissions.into_iter().map(row)),
            }
        }
        Command::Revoke { ids } => {
            for id in ids {
                context.workbench.revoke_permission(id).await?;
            }
        }
    }
    Ok(Exit::Done)
}

fn row(Permission { id, allowed, lasts, session }: Permission) -> [String; 4] {
    let allows = match allowed {
        Allowed::Command { command } => format!("bash: {command}"),
        Allowed::Tool { tool } => tool,
        Allowed::ServerTools { server, pattern } => format!("{pattern} on the server \"{server}\""),
        Allowed::Collection { name, .. } => format!("the collection \"{name}\" to another agent"),
        Allowed::Hosted { origin, provider } => {
            format!("text from {origin} to {}", provider.as_deref().unwrap_or("hosted readers"))
        }
    };
    [id, lasts.map_or("rule".into(), |lasts| output::name(&lasts)), session.unwrap_or_default(), allows]
}
