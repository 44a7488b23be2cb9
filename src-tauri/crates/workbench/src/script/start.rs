//! Starting scripts and replays, and running them in the sandbox.

use std::path::PathBuf;
use std::sync::Arc;

use readback_sandbox::Script;
use readback_store::{Durability, RunError};
use readback_types::{Error, ErrorCode, Result, RunId, RunKind, RunStatus, SessionId};
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::Workbench;
use crate::run::{Ending, Plan, Run, Started};
use crate::workbench::blocking;

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ScriptRequest {
    /// Without it, the saved script `name` runs.
    pub code: Option<String>,
    /// The saved script that this is. The run then uses that script's `store`.
    pub name: Option<String>,
    pub title: Option<String>,
    /// Without it, the run gets a new session.
    pub session: Option<SessionId>,
    pub workspace: Option<PathBuf>,
    pub inputs: Option<Value>,
}

pub(crate) fn check_inputs(inputs: Option<&Value>) -> Result<()> {
    match inputs.is_some_and(readback_catalog::has_rounded_integer) {
        true => Err(Error::invalid("An input has a number too long to keep exact. Give it as text.")),
        false => Ok(()),
    }
}

impl Workbench {
    pub async fn start_script(&self, request: ScriptRequest) -> Result<Started> {
        if let Some(name) = &request.name {
            self.refuse_beside_schedule(name).await?;
        }
        self.spawn_script(self.plan_script(request).await?).await
    }

    pub(crate) async fn plan_script(&self, request: ScriptRequest) -> Result<Plan> {
        self.sandbox.warm();
        let code = match (request.code, &request.name) {
            (Some(code), _) => code,
            (None, Some(name)) => self.store.script(name).await?.code,
            (None, None) => return Err(Error::invalid("Give a script's code or a saved script's name.")),
        };
        check_inputs(request.inputs.as_ref())?;
        let title = request.title.or(request.name.clone()).unwrap_or_else(|| "Script".into());
        let workspace = request.workspace.map(|folder| self.workspace_root(&folder)).transpose()?;
        let session = self.session_for(request.session.as_ref(), &title, workspace.clone()).await?;
        let mut plan = Plan::new(self, RunKind::Script, &title, session);
        plan.workspace = workspace.or(plan.workspace);
        (plan.script, plan.script_name, plan.inputs) = (Some(code), request.name, request.inputs.unwrap_or_default());
        Ok(plan)
    }

    /// Runs a script again from the record, as it was or with this code and these inputs.
    pub async fn start_replay(&self, run: RunId, script: Option<String>, inputs: Option<Value>) -> Result<Started> {
        let replay = self.begin_replay(&run, script, inputs, None, self.stopping.child_token()).await?;
        Ok(replay.spawn_script())
    }

    pub(crate) async fn begin_replay(
        &self,
        run: &RunId,
        script: Option<String>,
        inputs: Option<Value>,
        tool_call: Option<String>,
        stop: CancellationToken,
    ) -> Result<Arc<Run>> {
        self.sandbox.warm();
        check_inputs(inputs.as_ref())?;
        let earlier = self.store.run(run).await?;
        if earlier.summary.kind != RunKind::Script {
            return Err(Error::invalid(format!(
                "Run {run} has no script to replay. Its results already show your reviews."
            )));
        }
        // Of two replays that start at one moment, the second must find the first in the record.
        let settings = self.settings.clone();
        let _starting = blocking(move || settings.lock("record")).await?;
        self.store.end_orphaned_runs().await?;
        if self.store.run_family(&earlier.summary.root).await?.iter().any(|run| run.status == RunStatus::Running) {
            return Err(Error::new(
                ErrorCode::Conflict,
                "This run or a replay of it is still going. Stop it, or wait.",
            ));
        }
        let session = self.store.session(&earlier.summary.session).await?;
        let mut plan = Plan::new(self, RunKind::Script, &earlier.summary.title, session);
        plan.message.clone_from(&earlier.summary.message);
        // The record answers for a folder that has since gone.
        plan.workspace = earlier.setup.workspace.clone().filter(|folder| folder.is_dir());
        plan.script = script.or_else(|| earlier.setup.script.clone());
        plan.inputs = inputs.unwrap_or_else(|| earlier.setup.inputs.clone());
        (plan.replay_of, plan.tool_call, plan.stop) = (Some(earlier), tool_call, stop);
        let replay = Run::begin(self, plan).await?;
        // A run that cannot be saved does nothing with an effect, and says why.
        let _ = self.store.flush(Durability::Process).await;
        Ok(replay)
    }

    pub(crate) async fn spawn_script(&self, plan: Plan) -> Result<Started> {
        Ok(Run::begin(self, plan).await?.spawn_script())
    }

    /// Checks a folder before anything is saved for it, and gives its full path.
    pub(crate) fn workspace_root(&self, folder: &std::path::Path) -> Result<PathBuf> {
        Ok(readback_workspace::Workspace::open(folder, self.files.clone())?.root().into())
    }
}

impl Run {
    fn spawn_script(self: Arc<Self>) -> Started {
        self.clone().spawn(async move { self.execute_script().await.0 })
    }

    /// Also gives the script's `max_output_tokens`.
    pub(crate) async fn execute_script(self: &Arc<Self>) -> (Ending, usize) {
        let script = Script {
            code: self.setup.script.clone().unwrap_or_default(),
            inputs: self.setup.inputs.clone(),
            seed: self.setup.seed,
            clock: self.clock.clone(),
        };
        let outcome = self.workbench.sandbox.run(script, self.clone(), self.stop.clone()).await;
        let mut error =
            outcome.error.map(|error| RunError { code: error.code, message: error.message, line: error.line });
        if error.is_none() {
            error = self.check_writes(&outcome.store_writes).await.err().map(RunError::from);
        }
        let ending = Ending {
            value: outcome.value.map(|value| Box::<str>::from(value).into()),
            output: outcome.output,
            error,
            store_writes: outcome.store_writes,
            shown_source: None,
        };
        (ending, outcome.max_output_tokens)
    }
}
