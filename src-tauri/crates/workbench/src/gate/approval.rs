//! Whether a tool call may run: by rule, by an earlier answer, or by asking.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use readback_catalog::Tool;
use readback_types::{Approval, CallStatus, Error, ErrorCode, Result};
use serde_json::Value;
use tokio::sync::oneshot;

use super::Entry;
use super::rules::{Rules, is_harmless};
use crate::grants::{Allowed, Lease};
use crate::prompts::{Ask, AskedCall, Decision};
use crate::run::Run;

/// Calls that arrive this close together share a prompt.
const GATHERING: Duration = Duration::from_millis(25);

/// By tool id: the run's calls that wait for a person.
#[derive(Default)]
struct Lines(Mutex<HashMap<String, Arc<Line>>>);

/// A yes for "once" comes with its lease, which the calls that it covers share.
type Verdict = Result<Option<Arc<Lease>>>;

#[derive(Default)]
struct Line {
    unlisted: Mutex<Vec<(AskedCall, oneshot::Sender<Verdict>)>>,
    /// Held by the call that asks for the rest.
    turn: tokio::sync::Mutex<()>,
}

pub(super) async fn approve(tool: &Tool, entry: &mut Entry) -> Result<()> {
    if is_approved(tool, entry)? {
        return Ok(());
    }
    if entry.is_in_doubt() && entry.run.workbench.flags.allow_tool(tool) {
        return Err(denied(format!("{} is sent again only with --resend.", tool.id)));
    }
    if !entry.run.workbench.prompts.can_ask() {
        let why = if would_repeat_effect(&entry.run, tool) {
            "has no recorded success, so a replay must ask"
        } else {
            "needs approval"
        };
        let front_end = entry.run.workbench.front_end;
        let (silence, pass) = (front_end.silence(), front_end.how_to_pass(&format!("--allow {}", tool.id)));
        return Err(denied(format!("{} {why}, and {silence}. {pass} to allow it.", tool.id)));
    }
    Box::pin(wait_for_person(tool, entry)).await
}

/// Whether the call may run just now without a question. One that a rule denies is an error.
pub(super) fn is_approved(tool: &Tool, entry: &Entry) -> Result<bool> {
    is_allowed(&entry.run, tool, &entry.row.arguments, entry.is_in_doubt(), entry.once.as_deref())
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

fn whole_tool(tool: &Tool) -> Allowed {
    match &tool.server {
        Some(server) => Allowed::ServerTools { server: server.clone(), pattern: tool.definition.name.clone() },
        None => Allowed::Tool { tool: tool.id.clone() },
    }
}

fn is_allowed(run: &Run, tool: &Tool, arguments: &str, in_doubt: bool, once: Option<&Lease>) -> Result<bool> {
    let workbench = &run.workbench;
    let rule = run.shared::<Rules>().get(run, tool)?;
    let by_rule = match rule.approval {
        Some(Approval::Deny) => {
            return Err(denied(format!("{} is denied by its server's toolApproval in mcp.json.", tool.id)));
        }
        Some(approval) => approval == Approval::Allow,
        None => is_harmless(tool),
    };
    let earlier_answers_count = !would_repeat_effect(run, tool);
    let (allowed, terms) = (whole_tool(tool), &rule.terms);
    if once.is_some_and(|once| once.stands_under(terms)) {
        return Ok(true);
    }
    // A yes that was not given to this very call must not risk doing it twice.
    if in_doubt {
        return Ok(workbench.flags.resend && workbench.flags.allow_tool(tool));
    }
    if by_rule && earlier_answers_count || workbench.flags.allow_tool(tool) || run.leases.cover(&allowed, terms) {
        return Ok(true);
    }
    if !earlier_answers_count {
        return Ok(false);
    }
    if run.session.leases.cover(&allowed, terms) {
        return Ok(true);
    }
    let allowed = shell_command(tool, arguments).map_or(allowed, |command| Allowed::Command { command });
    Ok(workbench.grants.cover(&allowed, terms)
        || match &allowed {
            Allowed::Command { command } => workbench.settings.preferences()?.allowed_commands.contains(command),
            Allowed::Tool { tool } => workbench.settings.preferences()?.allowed_tools.contains(tool),
            _ => false,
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
        earlier: entry.earlier.clone(),
    };
    let line = run.shared::<Lines>().0.lock().entry(tool.id.clone()).or_default().clone();
    let (sender, mut verdict) = oneshot::channel();
    line.unlisted.lock().push((call, sender));

    let _turn = line.turn.lock().await;
    loop {
        match verdict.try_recv() {
            Ok(verdict) => {
                entry.once = verdict?;
                return Ok(());
            }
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
    let listed = {
        let mut unlisted = line.unlisted.lock();
        // Those that may have taken effect already are a question of their own.
        let in_doubt = unlisted.iter().any(|(call, _)| call.is_in_doubt());
        Vec::from_iter(unlisted.extract_if(.., |(call, _)| call.is_in_doubt() == in_doubt))
    };
    let (mut calls, mut senders) = (Vec::new(), Vec::new());
    for (call, sender) in listed {
        // The answer to the prompt before may have covered it.
        match is_allowed(run, tool, &call.arguments, call.is_in_doubt(), None) {
            Ok(false) => {
                calls.push(call);
                senders.push(sender);
            }
            settled => drop(sender.send(settled.map(|_| None))),
        }
    }
    if calls.is_empty() {
        return;
    }
    let replay = would_repeat_effect(run, tool);
    let has_no_rule = run.shared::<Rules>().get(run, tool).is_ok_and(|rule| rule.approval.is_none());
    let yes: &[Decision] = match (replay, tool.definition.read_only && has_no_rule) {
        _ if calls.iter().any(AskedCall::is_in_doubt) => &[Decision::Once],
        (true, _) => &[Decision::Once, Decision::Run],
        (_, true) => &[Decision::Session, Decision::Always],
        _ => &[Decision::Once, Decision::Run, Decision::Session, Decision::Always],
    };
    let commands = calls.iter().filter_map(|call| shell_command(tool, &call.arguments)).collect();
    let ask = Ask::Calls { tool: tool.id.clone(), server: tool.server.clone(), calls, replay };
    let answer = run.workbench.prompts.ask(Some(&run.session.id), Some(&run.id), ask, yes).await;
    let verdict = match answer.map_or(Decision::No, |answer| answer.decision) {
        Decision::No => Err(denied(format!("The user declined to run {}.", tool.id))),
        decision => grant(run, tool, decision, commands),
    };
    for sender in senders {
        let _ = sender.send(verdict.clone());
    }
}

/// For `bash`, "always" covers only the commands that were shown.
fn grant(run: &Run, tool: &Tool, decision: Decision, commands: Vec<String>) -> Verdict {
    let rule = run.shared::<Rules>().get(run, tool)?;
    if decision != Decision::Always || commands.is_empty() {
        return Ok(run.grant(decision, whole_tool(tool), rule.terms.clone())?.map(Arc::new));
    }
    for command in commands {
        run.grant(decision, Allowed::Command { command }, rule.terms.clone())?;
    }
    Ok(None)
}
