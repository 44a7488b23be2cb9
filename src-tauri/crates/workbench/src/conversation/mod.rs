//! Chat turns and sessions.

commands! {}

/// What a turn reports while it runs.
#[derive(Clone, Debug, serde::Serialize, ts_rs::TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ChatEvent {
    TurnStarted { session: readback_types::SessionId },
}

#[derive(Default)]
pub(crate) struct Turns {}
