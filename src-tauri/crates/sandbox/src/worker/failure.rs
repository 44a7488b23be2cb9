//! Turns what a script threw into a message and a line.

use readback_types::ellipsize;
use rquickjs::{Ctx, Error, Function, Object, Value, qjs};

use super::code::{SCRIPT_NAME, line_assigning};
use super::run::Ending;
use super::text::Text;

const MESSAGE_CHARS: usize = 20_000;

/// What to do in place of something that other JavaScript hosts have, by the words of the error.
const HINTS: &[(&[&str], &str)] = &[
    (&["setTimeout is not", "setInterval is not"], "Scripts have no timers. Calls are paced and retried for you."),
    (&["fetch is not", "XMLHttpRequest is not"], "Scripts have no network. Call a tool: api() lists them."),
    (
        &["require is not", "process is not", "Buffer is not", "could not load module"],
        "Scripts have no Node APIs or modules. Call a tool: api() lists them.",
    ),
];

/// The innermost line of the script in a stack trace.
fn line_in(stack: &str) -> Option<u32> {
    let after = &stack[stack.find(SCRIPT_NAME)? + SCRIPT_NAME.len()..];
    after.strip_prefix(':')?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn line_of(thrown: &Value) -> Option<u32> {
    line_in(&thrown.as_object()?.get::<_, Text>("stack").ok()?.0)
}

/// The line that the script is on now.
pub fn current_line(ctx: &Ctx) -> Option<u32> {
    // SAFETY: `ctx` is live, and the new error is owned by the `Value`.
    line_of(&unsafe { Value::from_raw(ctx.clone(), qjs::JS_NewError(ctx.as_raw().as_ptr())) })
}

pub fn thrown<'js>(ctx: &Ctx<'js>, error: Error, prelude: &Object<'js>, code: &str, memory_ran_out: bool) -> Ending {
    let thrown = ctx.catch();
    let line = line_of(&thrown);
    let described = match error {
        Error::Exception => prelude.get::<_, Function>("describeThrown").and_then(|describe| describe.call((&thrown,))),
        other => Ok(Text(other.to_string())),
    };
    // With a full heap the engine throws a bare null, or cannot describe what it threw.
    let is_about_memory = thrown.is_null() || described.as_ref().map_or(true, |text| text.0.contains("out of memory"));
    if memory_ran_out && is_about_memory {
        return Ending::OutOfMemory { line };
    }
    let described = described.map_or_else(|_| "The script threw a value that cannot be shown.".into(), |text| text.0);
    let constant = described.strip_prefix("TypeError: '").and_then(|rest| rest.strip_suffix("' is read-only"));
    let line = match line {
        Some(reported) => constant.and_then(|name| line_assigning(code, name, reported)).or(line),
        None => prelude.get::<_, Function>("lineThrowing").and_then(|find| find.call((&thrown,))).unwrap_or(None),
    };
    let mut message = ellipsize(&described, MESSAGE_CHARS).into_owned();
    let applies = |words: &str| message.strip_prefix("ReferenceError: ").is_some_and(|rest| rest.starts_with(words));
    if let Some((_, hint)) = HINTS.iter().find(|(signs, _)| signs.iter().any(|words| applies(words))) {
        message = format!("{message}. {hint}");
    }
    Ending::Threw { message, line }
}

pub fn syntax(ctx: &Ctx, error: Error, code: &str) -> Ending {
    let thrown = ctx.catch();
    let cause = match (error, thrown.as_exception().and_then(|exception| exception.message())) {
        (Error::Exception, Some(message)) => message,
        (Error::InvalidString(_), _) => "the script holds a NUL character; save it as UTF-8 text".into(),
        (other, _) => other.to_string(),
    };
    let line = line_of(&thrown).unwrap_or(1).max(1);
    let Some(text) = code.lines().nth(line as usize - 1).map(str::trim) else {
        let message = "SyntaxError: the script ends too early. Look for a bracket or quote that is not closed.";
        return Ending::Threw { message: message.into(), line: Some(code.lines().count().max(1) as u32) };
    };
    let advice = if text.starts_with("import ") || text.starts_with("export ") {
        "A script is the body of an async function, with no import or export."
    } else {
        "The script did not run. It must be plain JavaScript, not TypeScript."
    };
    Ending::Threw {
        message: format!("SyntaxError: {cause}, in `{}`. {advice}", ellipsize(text, 160)),
        line: Some(line),
    }
}
