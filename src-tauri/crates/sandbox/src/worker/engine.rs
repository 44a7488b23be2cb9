//! One script's life in QuickJS: load the prelude, compile, then run jobs and deliver answers until it ends.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::thread::Thread;

use rquickjs::{Context, Ctx, Error, Function, Module, Object, Promise, Result, Runtime, WriteOptions, qjs};

use super::code::{compile, uncalled_function};
use super::heap::{Heap, Usage};
use super::json::JsonText;
use super::run::{Ending, Run};
use super::{failure, link, natives};
use crate::frame::{Frame, Kind, Start};
use crate::limits::MIB;

pub const STACK_BYTES: usize = 8 * MIB;
/// Small scripts end before the first search for cycles.
const FIRST_COLLECTION_BYTES: usize = 16 * MIB;
/// A worker that held more than this is replaced, which gives the memory back at once.
const REUSABLE_BYTES: usize = 32 * MIB;

macro_rules! modules {
    ($($name:literal),*) => { &[$((concat!($name, ".js"), include_str!(concat!("../../js/", $name, ".js")))),*] };
}

/// Each after those that it imports. The last one exports `start`.
const PRELUDE: &[(&str, &str)] =
    modules!("json", "result", "calls", "output", "readers", "store", "platform", "errors", "scripts", "globals");
/// Compiled when a script first needs them.
const ON_DEMAND: &[(&str, &str)] = modules!("clone", "encoding", "locale", "url");

thread_local! {
    /// Each module's bytecode, by name, for this worker's later engines. Compiling is most of an engine's cost.
    static COMPILED: RefCell<HashMap<&'static str, &'static [u8]>> = RefCell::default();
}

/// Prepares an engine, and only then waits for a script, so that a warm worker starts at once.
pub fn run_next_script(heart: &Thread) -> Result<()> {
    let usage = Rc::new(Usage::default());
    let runtime = Runtime::new_with_alloc(Heap(usage.clone()))?;
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_gc_threshold(FIRST_COLLECTION_BYTES);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, is_handled| {
        let track = ctx.userdata::<Function>().map(|track| Function::clone(&track));
        if track.is_some_and(|track| track.call::<_, ()>((promise, reason, is_handled)).is_err()) {
            ctx.catch();
        }
    })));
    Context::full(&runtime)?.with(|ctx| {
        let run = natives::Shared::default();
        let native = natives::create(&ctx, &run)?;
        let mut prelude = Object::new(ctx.clone())?;
        for (name, source) in PRELUDE {
            prelude = evaluate(&ctx, name, source, &native)?;
        }
        ctx.store_userdata(prelude.get::<_, Function>("trackRejection")?).map_err(|_| Error::Unknown)?;

        // Late answers to the last script's calls come first.
        let first = std::iter::repeat_with(link::receive).find(|frame| frame.kind == Kind::Start);
        let Frame { head, body: code, .. } = first.ok_or(Error::Unknown)?;
        let mut start: Start = serde_json::from_str(&head).map_err(|_| Error::Unknown)?;
        use_time_zone(start.time_zone.as_deref());
        let inputs = std::mem::take(&mut start.inputs);
        let run = run.get_or_init(|| RefCell::new(Run::new(start, usage.clone())));

        link::set_running(true, heart);
        let ending = match compile(&ctx, &code) {
            Ok(main) => match drive(&ctx, &prelude, main, inputs, run) {
                Ok(Ending::Returned(json)) if json.is_empty() && !run.borrow().has_acted() => without_work(&code),
                Ok(ending) => ending,
                Err(error) => failure::thrown(&ctx, error, &prelude, &code, usage.ran_out()),
            },
            Err(error) => failure::syntax(&ctx, error, &code),
        };
        link::set_running(false, heart);
        let reusable = usage.peak() < REUSABLE_BYTES;
        run.borrow_mut().finish(ending, reusable);
        if !reusable {
            std::process::exit(0);
        }
        Ok(())
    })
}

/// The end of a script that did nothing at all.
fn without_work(code: &str) -> Ending {
    let Some((name, line)) = uncalled_function(code) else { return Ending::Returned(String::new()) };
    let message = format!("The script did nothing, since nothing calls {name}. End it with: return await {name}();");
    Ending::Threw { message, line: Some(line) }
}

/// `None` is the system's. The last script may have had another.
fn use_time_zone(zone: Option<&str>) {
    unsafe extern "C" {
        #[cfg_attr(windows, link_name = "_tzset")]
        fn tzset();
    }
    // SAFETY: the worker's only other thread never reads the environment.
    unsafe {
        match zone {
            Some(zone) => std::env::set_var("TZ", zone),
            None => std::env::remove_var("TZ"),
        }
        tzset();
    }
}

fn declare<'js>(ctx: &Ctx<'js>, name: &'static str, source: &str) -> Result<Module<'js>> {
    if let Some(bytecode) = COMPILED.with_borrow(|compiled| compiled.get(name).copied()) {
        // SAFETY: this process wrote the bytes, from our own source, and never frees them.
        return unsafe { Module::load(ctx.clone(), bytecode) };
    }
    let module = Module::declare(ctx.clone(), name, source)?;
    let bytecode: &'static [u8] = module.write(WriteOptions::default())?.leak();
    COMPILED.with_borrow_mut(|compiled| compiled.insert(name, bytecode));
    Ok(module)
}

fn evaluate<'js>(ctx: &Ctx<'js>, name: &'static str, source: &str, native: &Object<'js>) -> Result<Object<'js>> {
    let module = declare(ctx, name, source)?;
    module.meta()?.set("native", native.clone())?;
    let (module, evaluated) = module.eval()?;
    evaluated.result::<()>().transpose()?;
    module.namespace()
}

/// The exports of a module that is not part of the prelude.
pub fn load_on_demand<'js>(ctx: &Ctx<'js>, name: &str, native: &Object<'js>) -> Result<Object<'js>> {
    let (name, source) = ON_DEMAND.iter().find(|(known, _)| *known == name).ok_or(Error::Unknown)?;
    evaluate(ctx, name, source, native)
}

fn drive<'js>(
    ctx: &Ctx<'js>,
    prelude: &Object<'js>,
    main: Function<'js>,
    inputs: String,
    run: &RefCell<Run>,
) -> Result<Ending> {
    let settle: Function = prelude.get("settle")?;
    let finished: Promise = prelude.get::<_, Function>("start")?.call((main, inputs))?;
    loop {
        if let Some(value) = finished.result::<Option<JsonText>>() {
            return Ok(Ending::Returned(value?.map(|json| json.0).unwrap_or_default()));
        }
        if run_job(ctx)? {
            continue;
        }
        let Some(answer) = run.borrow_mut().next_answer() else {
            prelude.get::<_, Function>("throwUnhandled")?.call::<_, ()>(())?;
            let message = "The script is waiting on a promise that can never settle: \
                           no call is open, and scripts have no timers.";
            return Ok(Ending::Threw { message: message.into(), line: None });
        };
        let Frame { kind, id, line, head, body } = answer;
        // Freed before the prelude parses its copy.
        let text = rquickjs::String::from_str(ctx.clone(), &{ body })?;
        settle.call::<_, ()>((id, kind as u8, text, head, line))?;
    }
}

/// Runs one job if there is one. Unlike draining the queue, this lets a script end beside an endless chain of jobs.
fn run_job(ctx: &Ctx) -> Result<bool> {
    let mut job_context = std::ptr::null_mut();
    // SAFETY: `ctx` is live and holds the runtime's lock.
    match unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut job_context) } {
        ..0 => match ctx.catch() {
            // A saved script's `exit()` has ended its job.
            thrown if thrown.is_uncatchable_error() => Ok(true),
            thrown => Err(ctx.throw(thrown)),
        },
        ran => Ok(ran > 0),
    }
}
