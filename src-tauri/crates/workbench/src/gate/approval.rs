//! Whether a tool call may run: by rule, by an earlier answer, or by asking.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use readback_catalog::Tool;
use readback_settings::SettingsFile;
use readback_types::{Approval, CallStatus, Error, ErrorCode, Result};
use serde_json::Value;
use tokio::sync::oneshot;

use super::Entry;
use crate::Topic;
use crate::prompts::{Ask, AskedCall, Decision};
use crate::run::Run;
use crate::session_state::Grant;

/// Calls that arrive this close together share a prompt.
const GATHERING: Duration = Duration::from_millis(25);

/// By tool id: a run's calls that wait for a person.
#[derive(Default)]
pub(crate) struct Askers(Mutex<HashMap<String, Arc<Line>>>);

#[derive(Default)]
struct Line {
    unlisted: Mutex<Vec<(AskedCall, oneshot::Sender<Result<()>>)>>,
    /// Held by the call that asks for the rest.
    turn: tokio::sync::Mutex<()>,
}

pub(super) async fn approve(tool: &Tool, entry: &mut Entry) -> Result<()> {
    if tool.approval == Some(Approval::Deny) {
        return Err(denied(format!("{} is denied by its server's toolApproval in mcp.json.", tool.id)));
    }
    if is_allowed(&entry.run, tool, &entry.row.arguments)? {
        return Ok(());
    }
    if !entry.run.workbench.prompts.can_ask() {
        let why = if would_repeat_effect(&entry.run, tool) {
            "has no recorded success, so a replay must ask"
        } else {
            "needs approval"
        };
        return Err(denied(format!(
            "{0} {why}, and there is no terminal to ask on. Pass --allow {0} to allow it.",
            tool.id
        )));
    }
    Box::pin(wait_for_person(tool, entry)).await
}

fn denied(message: String) -> Error {
    Error::new(ErrorCode::Denied, message)
}

fn would_repeat_effect(run: &Run, tool: &Tool) -> bool {
    run.is_replay() && !tool.definition.read_only
}

/// The command, if this is a call of our own `bash`.
fn shell_command(tool: &Tool, arguments: &str) -> Option<String> {
    (tool.server.is_none() && tool.id == "bash").then_some(())?;
    Some(serde_json::from_str::<Value>(arguments).ok()?["command"].as_str()?.into())
}

fn is_allowed(run: &Run, tool: &Tool, arguments: &str) -> Result<bool> {
    let by_rule = match tool.approval {
        Some(approval) => approval == Approval::Allow,
        None => tool.definition.read_only && !tool.definition.open_world,
    };
    let earlier_answers_count = !would_repeat_effect(run, tool);
    if by_rule && earlier_answers_count {
        return Ok(true);
    }
    let grant = Grant::Tool(tool.id.clone());
    if run.workbench.flags.allow_tool(tool) || run.grants.lock().contains(&grant) {
        return Ok(true);
    }
    if !earlier_answers_count {
        return Ok(false);
    }
    if run.session.grants.lock().contains(&grant) {
        return Ok(true);
    }
    if tool.server.is_some() {
        return Ok(false);
    }
    let preferences = run.workbench.settings.preferences()?;
    Ok(match shell_command(tool, arguments) {
        Some(command) => preferences.allowed_commands.contains(&command),
        None => preferences.allowed_tools.contains(&tool.id),
    })
}

async fn wait_for_person(tool: &Tool, entry: &mut Entry) -> Result<()> {
    entry.show(CallStatus::Waiting);
    let (run, row) = (&entry.run, &entry.row);
    let preview = match (&run.workspace, &tool.server, serde_json::from_str(&row.arguments)) {
        (Some(workspace), None, Ok(arguments)) => workspace.preview(&tool.id, &arguments).await,
        _ => None,
    };
    let call = AskedCall {
        id: row.id,
        line: row.line,
        arguments: row.arguments.clone(),
        preview,
        earlier: entry.earlier.take(),
    };
    let line = run.askers.0.lock().entry(tool.id.clone()).or_default().clone();
    let (sender, mut verdict) = oneshot::channel();
    line.unlisted.lock().push((call, sender));

    let _turn = line.turn.lock().await;
    loop {
        match verdict.try_recv() {
            Ok(verdict) => return verdict,
            Err(oneshot::error::TryRecvError::Closed) => return Err(Error::cancelled()),
            Err(oneshot::error::TryRecvError::Empty) => ask_for_all(run, tool, &line).await,
        }
    }
}

/// Puts every unlisted call in one prompt. Calls that come later get a prompt of their own.
async fn ask_for_all(run: &Run, tool: &Tool, line: &Line) {
    let mut gathered = 0;
    while gathered != line.unlisted.lock().len() {
        gathered = line.unlisted.lock().len();
        tokio::time::sleep(GATHERING).await;
    }
    let (mut calls, mut senders) = (Vec::new(), Vec::new());
    for (call, sender) in std::mem::take(&mut *line.unlisted.lock()) {
        // The answer to the prompt before may have covered it.
        if is_allowed(run, tool, &call.arguments) == Ok(true) {
            let _ = sender.send(Ok(()));
        } else {
            calls.push(call);
            senders.push(sender);
        }
    }
    if calls.is_empty() {
        return;
    }
    let replay = would_repeat_effect(run, tool);
    let yes: &[Decision] = match (replay, tool.definition.read_only && tool.approval.is_none()) {
        (true, _) => &[Decision::Once, Decision::Run],
        (_, true) => &[Decision::Session, Decision::Always],
        _ => &[Decision::Once, Decision::Run, Decision::Session, Decision::Always],
    };
    let commands = calls.iter().filter_map(|call| shell_command(tool, &call.arguments)).collect();
    let ask = Ask::Calls { tool: tool.id.clone(), server: tool.server.clone(), calls, replay };
    let answer = run.workbench.prompts.ask(Some(&run.session.id), Some(&run.id), ask, yes).await;
    let verdict = match answer.map_or(Decision::No, |answer| answer.decision) {
        Decision::No => Err(denied(format!("The user declined to run {}.", tool.id))),
        Decision::Always => allow_always(run, tool, commands),
        decision => {
            run.grant(decision, Grant::Tool(tool.id.clone()));
            Ok(())
        }
    };
    for sender in senders {
        let _ = sender.send(verdict.clone());
    }
}

fn allow_always(run: &Run, tool: &Tool, commands: Vec<String>) -> Result<()> {
    let workbench = &run.workbench;
    if let Some(server) = &tool.server {
        let path = ["mcpServers", server, "toolApproval", &globset::escape(&tool.definition.name)];
        workbench.settings.set(SettingsFile::Mcp, &path, Some("allow".into()))?;
        // Calls that are already in line hold the rule as it was.
        run.grant(Decision::Run, Grant::Tool(tool.id.clone()));
        return workbench.servers().map(|_| ());
    }
    let preferences = workbench.settings.preferences()?;
    let (key, mut allowed, added) = match commands.is_empty() {
        true => ("allowedTools", preferences.allowed_tools, vec![tool.id.clone()]),
        false => ("allowedCommands", preferences.allowed_commands, commands),
    };
    allowed.extend(added);
    allowed.sort();
    allowed.dedup();
    workbench.settings.set(SettingsFile::Settings, &[key], Some(allowed.into()))?;
    workbench.events.changed(Topic::Settings);
    Ok(())
}
