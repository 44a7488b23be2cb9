//! What every command works with: the open workbench, from its start to a clean end.

use std::pin::pin;
use std::time::Duration;

use readback_types::{Error, ErrorCode, Result};
use readback_workbench::{FrontEnd, Options, Workbench};

use crate::{output, progress, prompts};

/// How long a stopped command has to report its end.
const STOP_GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
}

impl Exit {
    pub fn done_if(succeeded: bool) -> Self {
        if succeeded { Self::Done } else { Self::Failed }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        if error.code == ErrorCode::Invalid { Self::Usage } else { Self::Failed }
    }
}

pub struct Context {
    pub workbench: Workbench,
    pub json: bool,
}

impl Context {
    /// From here on, questions are put on the terminal and progress is shown there.
    pub async fn open(options: Options, json: bool) -> Result<Self> {
        let has_terminal = options.front_end == FrontEnd::Terminal;
        let workbench = Workbench::open(options).await?;
        tokio::spawn(progress::follow(workbench.subscribe()));
        if has_terminal {
            tokio::spawn(prompts::follow(workbench.subscribe(), workbench.clone()));
        }
        Ok(Self { workbench, json })
    }

    /// Runs `command`, stops its work on Ctrl-C or once nobody reads its output, and closes the workbench.
    pub async fn close_after(&self, command: impl Future<Output = Result<Exit>>) -> Result<Exit> {
        let exit = {
            let mut command = pin!(command);
            tokio::select! {
                biased;
                () = interrupted() => {
                    self.workbench.stop_all();
                    tokio::time::timeout(STOP_GRACE, command).await.unwrap_or_else(|_| Err(Error::cancelled()))
                }
                exit = &mut command => exit,
            }
        };
        progress::clear();
        let closed = self.workbench.shutdown().await;
        exit.and_then(|exit| closed.map(|()| exit))
    }
}

async fn interrupted() {
    #[cfg(unix)]
    let terminated = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(not(unix))]
    let terminated = std::future::pending::<Option<()>>();
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = terminated => {}
        () = output::closed() => {}
    }
}
