//! From a script's text to a function, and back from an error to its line where the engine loses it.

use regex::Regex;
use rquickjs::context::EvalOptions;
use rquickjs::{Ctx, Exception, Function, Result};

/// The script's name in stack traces.
pub const SCRIPT_NAME: &str = "script.js";
/// A comment in code and a syntax error in a template literal, so that a mark can never change a script's text.
const ONLY_IN_CODE: &str = "/*${}*/";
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
    let attempt = |body: &str| wrap(body).inspect_err(|_| drop(ctx.catch())).ok();
    let returning = as_one_function(code).map(|function| format!("return {CALL_IF_FUNCTION}(({function}\n))"));
    let (body, plain) = match returning.as_deref().and_then(|body| Some((body, attempt(body)?))) {
        Some(compiled) => compiled,
        None => (code, wrap(code)?),
    };
    Ok(with_line_marks(body).and_then(|marked| attempt(&marked)).unwrap_or(plain))
}

/// The code without its last semicolon, if it may be one function or a call of one. Only the engine can tell.
fn as_one_function(code: &str) -> Option<&str> {
    let first = code.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['/', '*']))?;
    let mut code = code.trim_end();
    while let Some((rest, _)) = code.rsplit_once('\n').filter(|(_, last)| last.trim_start().starts_with("//")) {
        code = rest.trim_end();
    }
    let code = code.trim_end_matches(';');
    match first.strip_prefix("async").map_or(first, str::trim_start) {
        // What follows a declaration could pass for its arguments.
        start if start.starts_with("function") => code.ends_with('}').then_some(code),
        start => start.starts_with('(').then_some(code),
    }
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

/// Where `thrown` came from, which is no `Error` and so has no stack: the only `throw` that could have thrown it.
pub fn line_throwing(code: &str, thrown: &str) -> Option<u32> {
    let mut throws = lines_matching(code, r#"\bthrow\b\s*(["'`{\[\d]|[\w$.]+\s*([;}]|$))"#);
    if throws.len() > 1 {
        let quotes_its_start = |text: &str| {
            let literal = text.rsplit("throw").next().and_then(|rest| rest.split(['"', '\'', '`', '$']).nth(1));
            literal.is_some_and(|literal| !literal.is_empty() && thrown.starts_with(literal))
        };
        throws.retain(|(_, text)| quotes_its_start(text));
    }
    if let [(line, _)] = throws[..] { Some(line) } else { None }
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
