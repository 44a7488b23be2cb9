//! The command list: the window calls commands by name, and its TypeScript is generated from them.

mod bindings;

use futures::future::BoxFuture;
use readback_types::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

pub(crate) use self::bindings::Bindings;
pub use self::bindings::typescript;
use crate::Workbench;
use crate::workbench::caught;

const AREAS: &[&[Command]] = &[
    crate::batch::COMMANDS,
    crate::collections::COMMANDS,
    crate::conversation::COMMANDS,
    crate::eval::COMMANDS,
    crate::learning::COMMANDS,
    crate::opener::COMMANDS,
    crate::preferences::COMMANDS,
    crate::prompts::COMMANDS,
    crate::review::COMMANDS,
    crate::run::COMMANDS,
    crate::sample::COMMANDS,
    crate::schedule::COMMANDS,
    crate::script::COMMANDS,
    crate::serve::COMMANDS,
    crate::servers::COMMANDS,
    crate::skills::COMMANDS,
    crate::trace::COMMANDS,
];

pub(crate) struct Command {
    pub name: &'static str,
    pub call: fn(Workbench, Value) -> BoxFuture<'static, Result<Box<RawValue>>>,
    /// The TypeScript of its parameters and of its result.
    pub declare: fn(&mut Bindings) -> (Vec<String>, String),
}

/// Lists an area's commands. Each is an `async fn` of [`Workbench`] that returns `Result` of the type given.
macro_rules! commands {
    ($($name:ident($($param:ident: $param_type:ty),* $(,)?) -> $result:ty;)*) => {
        pub(crate) const COMMANDS: &[$crate::api::Command] = &[$($crate::api::Command {
            name: stringify!($name),
            call: |workbench, mut _params| Box::pin(async move {
                $(let $param: $param_type = $crate::api::take_param(&mut _params, stringify!($param))?;)*
                $crate::api::encode::<$result>(workbench.$name($($param),*).await?)
            }),
            declare: |bindings| {
                (vec![$(bindings.param::<$param_type>(stringify!($param))),*], bindings.name::<$result>())
            },
        }),*];
    };
}

impl Workbench {
    pub async fn dispatch(&self, name: &str, params: Value) -> Result<Box<RawValue>> {
        let command = AREAS.iter().copied().flatten().find(|command| command.name == name);
        let command = command.ok_or_else(|| Error::not_found(format!("There is no command \"{name}\".")))?;
        caught((command.call)(self.clone(), params)).await?
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

pub(crate) fn take_param<T: DeserializeOwned>(params: &mut Value, name: &str) -> Result<T> {
    let name = camel_case(name);
    let value = params.get_mut(&name).map(Value::take).unwrap_or_default();
    serde_json::from_value(value).map_err(|cause| Error::invalid(format!("{name}: {cause}")))
}

pub(crate) fn encode<T: Serialize>(result: T) -> Result<Box<RawValue>> {
    serde_json::value::to_raw_value(&result).map_err(|cause| Error::invalid(cause.to_string()))
}
