//! Passes the page's commands to the workbench, and its events back in batches.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use readback_types::Result;
use readback_workbench::{FrontEnd, Options, Workbench};
use serde_json::Value;
use tauri::State;
use tauri::async_runtime::{JoinHandle, spawn};
use tauri::ipc::{Channel, InvokeResponseBody, Response};
use tokio::sync::OnceCell;

/// The least time between two batches, which bounds how often a stream redraws the page.
const BATCH_PAUSE: Duration = Duration::from_millis(33);
const MAX_BATCH: usize = 10_000;

#[derive(Clone, Default)]
pub struct Bridge {
    workbench: Arc<OnceCell<Workbench>>,
    forwarder: Arc<Mutex<Option<JoinHandle<()>>>>,
}

impl Bridge {
    /// Starts opening the workbench, side by side with the window.
    pub fn open() -> Self {
        let bridge = Self::default();
        let opening = bridge.clone();
        // A failure is met again, and shown, when the page subscribes.
        spawn(async move { opening.workbench().await.is_ok() });
        bridge
    }

    async fn workbench(&self) -> Result<&Workbench> {
        let open = || async {
            let workbench = Workbench::open(Options { front_end: FrontEnd::Window, ..Default::default() }).await?;
            workbench.follow_other_processes().await;
            workbench.run_schedules(crate::notices::show);
            Ok(workbench)
        };
        self.workbench.get_or_try_init(open).await
    }

    pub async fn shutdown(&self) {
        if let Some(workbench) = self.workbench.get()
            && let Err(error) = workbench.shutdown().await
        {
            eprintln!("error: {error}");
        }
    }
}

#[tauri::command]
pub async fn dispatch(bridge: State<'_, Bridge>, name: String, params: Value) -> Result<Response> {
    let result = bridge.workbench().await?.dispatch(&name, params).await?;
    Ok(Response::new(String::from(Box::<str>::from(result))))
}

#[tauri::command]
pub async fn subscribe(bridge: State<'_, Bridge>, batches: Channel) -> Result<()> {
    let mut events = bridge.workbench().await?.subscribe();
    let forwarder = spawn(async move {
        let mut batch = Vec::new();
        while events.recv_many(&mut batch, MAX_BATCH).await > 0 {
            let json = serde_json::to_string(&batch).expect("events are plain data");
            if batches.send(InvokeResponseBody::Json(json)).is_err() {
                break;
            }
            batch.clear();
            tokio::time::sleep(BATCH_PAUSE).await;
        }
    });
    // A reloaded page subscribes again.
    if let Some(previous) = bridge.forwarder.lock().expect("nothing panics under this lock").replace(forwarder) {
        previous.abort();
    }
    Ok(())
}
