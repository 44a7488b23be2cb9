//! Runs: a script, a direct call or a batch, from its start to its saved end.

mod effects;
mod host;
mod lifecycle;
mod lookup;
mod plan;
mod recording;
mod saved;
mod script;
mod stop;
mod stored;
mod times;
mod withheld;

use readback_store::SavedScript;
use readback_types::RunId;
use serde_json::Value;

pub(crate) use self::effects::Effects;
pub(crate) use self::lifecycle::Run;
pub use self::lookup::ToolCompletion;
pub(crate) use self::plan::{Ending, Plan};
pub use self::plan::{Finished, Started};
pub(crate) use self::recording::{Recall, Recorded};
pub use self::script::ScriptRequest;
pub(crate) use self::script::check_inputs;
pub use self::withheld::Withheld;

commands! {
    start_script(request: ScriptRequest) -> Started;
    start_replay(run: RunId, script: Option<String>, inputs: Option<Value>) -> Started;
    stop_run(run: RunId) -> ();
    saved_scripts() -> Vec<SavedScript>;
    save_script(name: String, code: String) -> ();
    delete_script(name: String) -> ();
    tool_completions() -> Vec<ToolCompletion>;
}
