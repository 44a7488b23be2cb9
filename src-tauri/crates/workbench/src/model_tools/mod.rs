//! What the chat model sees: its prompt, its tools, and their results.

mod direct;
mod present;
mod prompt;
mod surroundings;

use readback_store::{RunRow, Session};
use readback_types::{Error, Image, MessageId, Result, RunId, RunKind};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

pub(crate) use self::prompt::{ModelSetup, own_tools};
use crate::Workbench;
use crate::run::{Plan, Run};

/// One tool call of a model's reply.
pub(crate) struct ModelCall<'a> {
    /// Fresh from the record.
    pub session: &'a Session,
    /// The reply that holds the call.
    pub message: Option<&'a MessageId>,
    pub id: &'a str,
    pub name: &'a str,
    /// JSON, as the model wrote it.
    pub arguments: &'a str,
    pub stop: &'a CancellationToken,
}

/// What the model is told. A failure is a result too.
#[derive(Default)]
pub(crate) struct ModelResult {
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
    pub run: Option<RunId>,
}

impl ModelResult {
    pub fn failure(error: Error) -> Self {
        Self { text: error.message, is_error: true, ..Self::default() }
    }
}

fn parse_arguments<'a, T: Deserialize<'a>>(call: &ModelCall<'a>) -> Result<T> {
    serde_json::from_str(call.arguments)
        .map_err(|cause| Error::invalid(format!("Bad arguments for {}: {cause}", call.name)))
}

impl Workbench {
    /// Runs a call as a run of its own. Await it to the end: `stop` is the way to cut it short.
    pub(crate) async fn run_model_call(&self, call: ModelCall<'_>) -> ModelResult {
        let kind = if call.name == "codemode" { RunKind::Script } else { RunKind::Direct };
        let mut plan = Plan::new(self, kind, call.name, call.session.clone());
        (plan.message, plan.tool_call, plan.stop) =
            (call.message.cloned(), Some(call.id.into()), call.stop.child_token());
        let result = match kind {
            RunKind::Script => self.run_codemode(plan, &call).await,
            _ => direct::run(self, plan, &call).await,
        };
        result.unwrap_or_else(ModelResult::failure)
    }

    async fn run_codemode(&self, mut plan: Plan, call: &ModelCall<'_>) -> Result<ModelResult> {
        #[derive(Deserialize)]
        struct Arguments {
            code: Option<String>,
            replay: Option<String>,
        }
        let Arguments { code, replay } = parse_arguments(call)?;
        // Some models fill in every parameter.
        let run = match replay.filter(|id| !id.is_empty()).map(RunId::from) {
            Some(earlier) => {
                let code = code.filter(|code| !code.trim().is_empty());
                self.check_model_may_replay(&earlier, code.is_some(), call.session).await?;
                self.begin_replay(&earlier, code, None, plan.tool_call, plan.stop).await?
            }
            None => {
                plan.script = Some(code.ok_or_else(|| Error::invalid("codemode takes code, or a run to replay."))?);
                Run::begin(self, plan).await?
            }
        };
        let (mut ending, max_output_tokens) = run.execute_script().await;
        let (mut result, whole) = present::script(&run, &ending, max_output_tokens);
        ending.shown_source = whole;
        if let Some(error) = run.finish(ending).await.unsaved {
            result.text += &format!("\n\nThis run is not saved. {error}");
        }
        Ok(result)
    }

    /// A replay has its run's folder and store. The model's own code gets only those of its session.
    async fn check_model_may_replay(&self, run: &RunId, has_new_code: bool, session: &Session) -> Result<()> {
        let Some(RunRow { setup, .. }) = self.store.run(run).await.ok().filter(|it| it.summary.session == session.id)
        else {
            return Err(Error::not_found(format!("This session has no run {run} to replay.")));
        };
        let has_other_folder = setup.workspace.is_some() && setup.workspace != session.workspace;
        if has_new_code && (has_other_folder || setup.script_name.is_some()) {
            let why = if has_other_folder { "had another workspace folder" } else { "is a saved script's" };
            return Err(Error::invalid(format!("Run {run} {why}. Replay it with no code, or run your code anew.")));
        }
        Ok(())
    }
}
