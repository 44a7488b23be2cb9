//! `mcp`: set up, inspect and call MCP servers.

mod add;
mod import;
mod sealing;

use std::io::IsTerminal;
use std::path::PathBuf;

use readback_types::{Error, Result, ellipsize};
use readback_workbench::servers::{ServerChange, ServerState, StepStatus};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::{input, output};

const LOG_LINES_SHOWN: usize = 30;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a server: NAME -- COMMAND ARGS..., or NAME --url URL
    Add(Box<add::Args>),
    /// Remove a server, with its secrets and its sign-in
    Remove { name: String },
    /// Rename a server. Scripts then call its tools as mcp__NEW__TOOL
    Rename { name: String, new: String },
    /// Connect to each server, and show its state
    List,
    /// Import servers from another client's file, or show the files that were found
    Import(import::Args),
    /// Connect step by step, and show where that fails, with the server's log
    Test { name: String },
    /// List a server's tools
    Tools { name: String },
    /// Call one tool
    Call {
        server: String,
        tool: String,
        /// The arguments, or - to read them from standard input
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
    },
    /// List a server's resources and templates, or read one
    Resources { name: String, uri: Option<String> },
    /// List a server's prompts, or print one
    Prompts {
        name: String,
        prompt: Option<String>,
        #[arg(value_name = "KEY=VALUE", value_parser = add::parse_pair)]
        arguments: Vec<(String, String)>,
    },
    /// Sign in to a server, in the browser
    Login { name: String },
    /// Sign out of a server
    Logout { name: String },
    /// Use a server again
    Enable { name: String },
    /// Keep a server's entry, but do not start it
    Disable { name: String },
    /// Be an MCP server on standard input and output, for another agent
    Serve {
        /// The folder for read, ls, write, edit and bash
        #[arg(long, value_name = "DIR")]
        workspace: Option<PathBuf>,
    },
    /// Print what to paste into another agent, so that it can use Readback
    Snippet {
        /// claude-code, cursor, codex or pi
        client: Option<String>,
    },
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    match command {
        Command::Add(args) => add::run(*args, context).await?,
        Command::Remove { name } => workbench.remove_server(name).await?,
        Command::Rename { name, new } => {
            workbench.rename_server(name.clone(), new.clone()).await?;
            note!("Scripts call tools by their server's name, so saved ones that use {name} now need {new}.");
        }
        Command::List => list(context).await?,
        Command::Import(args) => return import::run(args, context).await,
        Command::Test { name } => return test(name, context).await,
        Command::Tools { name } => tools(name, context).await?,
        Command::Call { server, tool, arguments } => {
            let arguments = if arguments == "-" { input::text("-".as_ref())? } else { arguments };
            return call(Some(server), tool, arguments, context).await;
        }
        Command::Resources { name, uri: Some(uri) } => {
            return call(None, "read_mcp_resource".into(), json!({ "server": name, "uri": uri }).to_string(), context)
                .await;
        }
        Command::Resources { name, uri: None } => match workbench.server_resources(name).await? {
            resources if context.json => output::json(&resources),
            resources => {
                output::table(["URI", "NAME"], resources.into_iter().map(|resource| [resource.uri, resource.name]))
            }
        },
        Command::Prompts { name, prompt: Some(prompt), arguments } => {
            match workbench.server_prompt_text(name, prompt, arguments.into_iter().collect(), None).await? {
                text if context.json => output::json(&text),
                text => out!("{text}"),
            }
        }
        Command::Prompts { name, prompt: None, .. } => prompts(&name, context).await?,
        Command::Login { name } => {
            workbench.sign_in_to_server(name.clone()).await?;
            note!("Signed in to \"{name}\".");
        }
        Command::Logout { name } => workbench.sign_out_of_server(name).await?,
        Command::Enable { name } => workbench.change_server(name, ServerChange::Enabled { value: true }).await?,
        Command::Disable { name } => workbench.change_server(name, ServerChange::Enabled { value: false }).await?,
        Command::Serve { workspace } => {
            if std::io::stdin().is_terminal() {
                note!("This waits for an MCP client. `readback mcp snippet` shows how to add it to one.");
            }
            // Boxed, so that no other command carries its size.
            Box::pin(workbench.serve_on_stdio(workspace)).await?
        }
        Command::Snippet { client } => snippet(client, context).await?,
    }
    Ok(Exit::Done)
}

async fn snippet(client: Option<String>, context: &Context) -> Result<()> {
    let snippets = context.workbench.agent_snippets().await?;
    let Some(client) = client else {
        match context.json {
            true => output::json(&snippets),
            false => snippets.iter().for_each(|it| out!("{}: {}\n\n{}\n", it.client, it.place, it.text)),
        }
        return Ok(());
    };
    let ids = Vec::from_iter(snippets.iter().map(|snippet| snippet.id)).join(", ");
    let snippet = snippets.iter().find(|snippet| snippet.id.eq_ignore_ascii_case(&client));
    match snippet.ok_or_else(|| Error::invalid(format!("There is no snippet for \"{client}\". Choose from {ids}.")))? {
        snippet if context.json => output::json(snippet),
        snippet => {
            note!("{}", snippet.place);
            out!("{}", snippet.text);
        }
    }
    Ok(())
}

async fn list(context: &Context) -> Result<()> {
    context.workbench.connect_to_servers(None).await?;
    let servers = context.workbench.list_servers().await?;
    if context.json {
        output::json(&servers);
    } else if servers.is_empty() {
        note!("No servers yet. Add one with `readback mcp add`, or bring yours with `readback mcp import`.");
    } else {
        let rows = servers.iter().map(|server| {
            [
                server.name.clone(),
                output::name(&server.state),
                server.tools.len().to_string(),
                ellipsize(&server.target, 90).into(),
            ]
        });
        output::table(["NAME", "STATE", "TOOLS", "COMMAND OR ADDRESS"], rows);
        servers.iter().filter_map(|server| server.error.as_ref()).for_each(|error| out!("\n{error}"));
    }
    Ok(())
}

async fn test(name: String, context: &Context) -> Result<Exit> {
    let checkup = context.workbench.test_server(name.clone()).await?;
    let log = context.workbench.server_log(name).await?;
    let passed = checkup.steps.iter().all(|step| step.status == StepStatus::Done);
    if context.json {
        output::json(&json!({ "ok": passed, "steps": checkup.steps, "fix": checkup.fix, "log": log }));
        return Ok(Exit::done_if(passed));
    }
    for step in &checkup.steps {
        match step.status {
            StepStatus::Done => {
                out!("{}", format!("ok      {:18} {:>5} ms  {}", step.title, step.ms, step.detail).trim_end())
            }
            StepStatus::Failed => out!("FAILED  {:18} {:>5} ms  {}", step.title, step.ms, step.detail),
            StepStatus::Waiting | StepStatus::Running => out!("-       {}", step.title),
        }
    }
    if let Some(fix) = checkup.fix {
        out!("\nLikely fix: {fix}");
    }
    out!("\nLog:");
    for line in &log[log.len().saturating_sub(LOG_LINES_SHOWN)..] {
        out!("  {:8} {}", output::name(&line.kind), line.text);
    }
    Ok(Exit::done_if(passed))
}

async fn tools(name: String, context: &Context) -> Result<()> {
    context.workbench.connect_to_servers(Some(&name)).await?;
    let server = context.workbench.server_details(name).await?;
    if server.summary.state != ServerState::Connected {
        let error = server.summary.error.unwrap_or("The server is disabled. Enable it first.".into());
        return Err(Error::not_found(error));
    }
    if context.json {
        output::json(&server.tools);
        return Ok(());
    }
    let rows = server.tools.iter().map(|tool| {
        let runs_at_once = tool.definition.read_only && !tool.definition.open_world;
        let approval =
            tool.approval.map_or(if runs_at_once { "read-only" } else { "ask" }.into(), |rule| output::name(&rule));
        let about = tool
            .definition
            .problem
            .as_ref()
            .map_or(tool.definition.description.clone(), |problem| format!("BROKEN: {problem}"));
        [tool.definition.name.clone(), output::name(&tool.exposure), approval, ellipsize(&about, 80).into()]
    });
    output::table(["TOOL", "EXPOSURE", "APPROVAL", "DESCRIPTION"], rows);
    server.slips.iter().for_each(|slip| note!("{slip}"));
    let weight = server.weight;
    note!(
        "About {} tokens a request: {} through scripts alone, {} with every tool declared.",
        weight.now,
        weight.codemode,
        weight.direct
    );
    Ok(())
}

async fn call(server: Option<String>, tool: String, arguments: String, context: &Context) -> Result<Exit> {
    let is_own = server.is_none();
    let tried = context.workbench.try_tool(server, tool, arguments, None).await?;
    match (context.json && !is_own, tried.is_error) {
        (true, _) => out!("{}", tried.json),
        (false, true) => note!("error: {}", tried.text),
        (false, false) => out!("{}", tried.text.strip_suffix('\n').unwrap_or(&tried.text)),
    }
    if !context.json && !tried.images.is_empty() {
        note!("The result also has {}, which --json prints.", output::count(tried.images.len() as u64, "image"));
    }
    Ok(Exit::done_if(!tried.is_error))
}

async fn prompts(name: &str, context: &Context) -> Result<()> {
    let prompts = context.workbench.prompts_of_server(name).await?;
    if context.json {
        output::json(&prompts);
        return Ok(());
    }
    let rows = prompts.into_iter().map(|prompt| {
        let arguments =
            prompt.arguments.into_iter().map(|one| if one.required { one.name } else { format!("[{}]", one.name) });
        [prompt.name, Vec::from_iter(arguments).join(" "), prompt.description.unwrap_or_default()]
    });
    output::table(["PROMPT", "ARGUMENTS", "DESCRIPTION"], rows);
    Ok(())
}
