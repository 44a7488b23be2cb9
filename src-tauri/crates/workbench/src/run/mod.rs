//! Runs: a script, a direct call or a batch, from its start to its saved end.

mod effects;
mod lifecycle;
mod plan;
mod recording;
mod stop;
mod stored;
mod times;
mod withheld;

use readback_types::RunId;

pub(crate) use self::effects::Effects;
pub(crate) use self::lifecycle::Run;
pub(crate) use self::plan::{Ending, Plan};
pub use self::plan::{Finished, Started};
pub(crate) use self::recording::{Recall, Recorded};
pub use self::withheld::Withheld;

commands! {
    stop_run(run: RunId) -> ();
}
