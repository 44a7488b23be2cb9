//! Scripts: saving, starting and replaying them, and taking what they ask for to the gate.

mod host;
mod lookup;
mod saved;
mod start;

use readback_store::SavedScript;
use readback_types::RunId;
use serde_json::Value;

pub use self::lookup::ToolCompletion;
pub use self::start::ScriptRequest;
pub(crate) use self::start::check_inputs;
use crate::run::Started;

commands! {
    start_script(request: ScriptRequest) -> Started;
    start_replay(run: RunId, script: Option<String>, inputs: Option<Value>) -> Started;
    saved_scripts() -> Vec<SavedScript>;
    save_script(name: String, code: String) -> ();
    delete_script(name: String) -> ();
    tool_completions() -> Vec<ToolCompletion>;
}
