//! From a script's text to a function, and back from an error to its line where the engine loses it.

use regex::Regex;
use rquickjs::context::EvalOptions;
use rquickjs::{Ctx, Exception, Function, Result};

/// The script's name in stack traces.
pub const SCRIPT_NAME: &str = "script.js";
/// A comment in code and a syntax error in any literal, so that a mark can never change a script's text.
const ONLY_IN_CODE: &str = r"/*${}\u{*/";
const CALL_IF_FUNCTION: &str = r#"((it) => typeof it === "function" ? it(inputs) : it)"#;

pub fn compile<'js>(ctx: &Ctx<'js>, code: &str) -> Result<Function<'js>> {
    compile_as(ctx, code, "", SCRIPT_NAME)
}

/// A saved script, as a function of the globals that it has to itself. Its frames name the `line` that called it, and
/// so do its calls in the trace.
pub fn compile_called<'js>(ctx: &Ctx<'js>, code: &str, line: Option<u32>) -> Result<Function<'js>> {
    let name = format!("{SCRIPT_NAME}:{} saved", line.unwrap_or(1));
    compile_as(ctx, code, "({ inputs, store, load, exit, runScript }) =>", &name)
}

fn compile_as<'js>(ctx: &Ctx<'js>, code: &str, lead: &str, name: &str) -> Result<Function<'js>> {
    if code.trim_start().starts_with("```") {
        return Err(Exception::throw_syntax(ctx, "a script is plain JavaScript, with no Markdown fence around it"));
    }
    let comment = if code.starts_with("#!") { "//" } else { "" };
    let wrap = |body: &str| -> Result<Function<'js>> {
        let mut options = EvalOptions::default();
        options.strict = false;
        options.filename = Some(name.into());
        // The opening shares the first line, so line numbers are the script's own.
        ctx.eval_with_options(format!("({lead} async function () {{ {comment}{body}\n}})"), options)
    };
    let attempt = |body: String| Some((wrap(&body).inspect_err(|_| drop(ctx.catch())).ok()?, body));
    let returning = |start: usize| {
        let (before, last) = without_ending(code).split_at_checked(start)?;
        attempt(format!("{before}return {CALL_IF_FUNCTION}(({last}\n))"))
    };
    let starts = [is_one_function(code).then_some(0), start_of_last_async_call(code)];
    let mut compiled = match starts.into_iter().flatten().find_map(returning) {
        Some(compiled) => compiled,
        None => (wrap(code)?, code.to_owned()),
    };
    for with_marks in [with_line_marks, with_throw_marks] {
        compiled = with_marks(&compiled.1).and_then(attempt).unwrap_or(compiled);
    }
    Ok(compiled.0)
}

/// The code without its closing comments and its last semicolon.
fn without_ending(code: &str) -> &str {
    let mut code = code.trim_end();
    while let Some((rest, _)) = code.rsplit_once('\n').filter(|(_, last)| last.trim_start().starts_with("//")) {
        code = rest.trim_end();
    }
    code.trim_end_matches(';')
}

/// Whether the code may be one function, or a call of one. Only the engine can tell.
fn is_one_function(code: &str) -> bool {
    let first = code.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['/', '*']));
    let first = first.unwrap_or_default();
    match first.strip_prefix("async").map_or(first, str::trim_start) {
        // What follows a declaration could pass for its arguments.
        start if start.starts_with("function") => without_ending(code).ends_with('}'),
        start => start.starts_with('('),
    }
}

/// Where the code may end by starting an async function of its own, as in `main();`, which nothing would await.
fn start_of_last_async_call(code: &str) -> Option<usize> {
    let code = without_ending(code);
    let starts_statement = |start: &usize| code[*start..].starts_with(|c: char| c.is_alphabetic() || c == '(');
    let start = code.rmatch_indices('\n').map(|(at, _)| at + 1).find(starts_statement)?;
    let (name, arguments) = code[start..].split_once('(')?;
    let is_async = match name.trim_end() {
        "async" => true,
        "" => arguments.starts_with("async"),
        name => [format!("async function {name}"), format!(" {name} = async")].iter().any(|it| code.contains(it)),
    };
    is_async.then_some(start)
}

/// The engine gives a destructuring pattern the line of whatever came before it. So each line with one is led by a
/// statement that does nothing.
fn with_line_marks(code: &str) -> Option<String> {
    let (mut marked, mut previous) = (String::new(), "");
    for line in code.split_inclusive('\n') {
        let declares_pattern = |keyword: &&str| line.split(keyword).skip(1).any(|it| it.trim().starts_with(['{', '[']));
        let continues_string = previous.trim_end().ends_with('\\');
        let mark = match line.trim_start().split(|c: char| !c.is_alphanumeric()).next() {
            _ if continues_string || !["const", "let", "var"].iter().any(declares_pattern) => None,
            Some("const" | "let") => Some(";0;"),
            // These may be all the body of an `if`, and must stay one statement.
            Some("var" | "for") => Some("if(undefined);else"),
            _ => None,
        };
        marked.extend(mark.map(|mark| [mark, ONLY_IN_CODE]).into_iter().flatten());
        marked.push_str(line);
        previous = line;
    }
    (marked.len() > code.len()).then_some(marked)
}

/// A thrown value that is no `Error` has no stack, so its `throw` tells the prelude which line it is on.
fn with_throw_marks(code: &str) -> Option<String> {
    let mut marked = String::new();
    for (number, line) in (1..).zip(code.split_inclusive('\n')) {
        let mut rest = line;
        while let Some((before, after)) = rest.split_once("throw") {
            let lead = before.trim_end();
            let starts_statement =
                lead.is_empty() || lead.ends_with([';', '{', '}', ')', ':']) || lead.ends_with("else");
            let throws_value = after.starts_with([' ', '"', '\'', '`']) && !after.starts_with(" new Error(");
            marked.extend([before, "throw"]);
            if starts_statement && throws_value {
                marked.push_str(&format!(" {ONLY_IN_CODE}__thrownOn({number}).value ="));
            }
            rest = after;
        }
        marked.push_str(rest);
    }
    (marked.len() > code.len()).then_some(marked)
}

/// The numbers of the lines that match, with their text.
fn lines_matching<'a>(code: &'a str, pattern: &str) -> Vec<(u32, &'a str)> {
    let Ok(pattern) = Regex::new(pattern) else { return Vec::new() };
    let is_code = |text: &str| !text.trim_start().starts_with("//");
    (1..).zip(code.lines()).filter(|(_, text)| is_code(text) && pattern.is_match(text)).collect()
}

/// Where the constant `name` is assigned to. The engine names the last line that the failure kept from running.
pub fn line_assigning(code: &str, name: &str, reported: u32) -> Option<u32> {
    let name = regex::escape(name);
    let declarations = lines_matching(code, &format!(r"\bconst\b[^=]*[^\w$]{name}[^\w$]"));
    let declared = declarations.iter().rfind(|(line, _)| *line <= reported).map_or(0, |(line, _)| *line);
    let assignment = format!(r"(^|[^\w$.]){name}\s*(([-+*/%&|^?]*|<<|>>>?)=([^=>]|$)|\+\+|--)|(\+\+|--){name}\b");
    lines_matching(code, &assignment)
        .iter()
        .map(|(line, _)| *line)
        .find(|line| (declared + 1..=reported).contains(line))
}

/// The last function that the script declares at its top and never calls, with its line.
pub fn uncalled_function(code: &str) -> Option<(&str, u32)> {
    if !code.contains("function") && !code.contains("=>") {
        return None;
    }
    let declaration = Regex::new(r"^(?:async\s+)?function\s+([\w$]+)|^(?:const|let)\s+([\w$]+)\s*=\s*async\b").ok()?;
    let declared = |(line, text)| Some((declaration.captures(text)?.iter().skip(1).flatten().next()?.as_str(), line));
    let is_unused = |(name, _): &(&str, u32)| lines_matching(code, &format!(r"\b{}\b", regex::escape(name))).len() == 1;
    (1..).zip(code.lines()).filter_map(declared).filter(is_unused).last()
}
