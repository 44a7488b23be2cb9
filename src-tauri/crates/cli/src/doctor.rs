//! `doctor`.

use readback_types::Result;
use readback_workbench::Options;
use readback_workbench::preferences::{Check, Health, check_without_record};

use crate::context::{Context, Exit};
use crate::output;

/// Opens the workbench itself, since a failure to open is one of its findings.
pub async fn run(options: Options, json: bool) -> Result<Exit> {
    let home = options.home.clone();
    match Context::open(options, json).await {
        Ok(context) => context.close_after(async { Ok(report(&context.workbench.checkup().await?, json)) }).await,
        Err(error) => Ok(report(&check_without_record(home, error.message).await?, json)),
    }
}

fn report(checks: &[Check], json: bool) -> Exit {
    if json {
        output::json(&checks);
    } else {
        let rows = checks.iter().map(|check| [output::name(&check.health), check.name.clone(), check.detail.clone()]);
        output::table(["RESULT", "CHECK", "DETAIL"], rows);
    }
    Exit::done_if(checks.iter().all(|check| check.health != Health::Failed))
}
