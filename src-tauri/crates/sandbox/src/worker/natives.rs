//! The functions that the prelude finds in `import.meta.native`.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use readback_types::Image;
use rquickjs::convert::List;
use rquickjs::function::{IntoJsFunc, This};
use rquickjs::{CString, Ctx, Error, Exception, FromJs, Function, Object, Result, Value, qjs};

use super::failure::current_line;
use super::json::{JsonText, has_unsafe_number};
use super::run::{Ending, Run};
use super::text::{Text, with_ascii_comparison};
use super::{code, engine, web};
use crate::frame::{Frame, Kind};
use crate::limits::{MIB, STORE_BYTES};

/// Empty until the script arrives.
pub type Shared = Rc<OnceCell<RefCell<Run>>>;

impl<'js> FromJs<'js> for Kind {
    fn from_js(ctx: &Ctx<'js>, code: Value<'js>) -> Result<Self> {
        Kind::ALL.get(usize::from_js(ctx, code)?).map(|&(kind, _)| kind).ok_or(Error::Unknown)
    }
}

pub fn define<'js, P>(native: &Object<'js>, name: &str, function: impl IntoJsFunc<'js, P> + 'js) -> Result<()> {
    native.set(name, Function::new(native.ctx().clone(), function)?)
}

pub fn create<'js>(ctx: &Ctx<'js>, shared: &Shared) -> Result<Object<'js>> {
    let native = Object::new(ctx.clone())?;
    let kinds = Object::new(ctx.clone())?;
    Kind::ALL.iter().try_for_each(|&(kind, name)| kinds.set(name, kind as u8))?;
    native.set("Kind", kinds)?;
    native.set("scriptName", code::SCRIPT_NAME)?;

    // Defines a function whose body has the run at hand.
    macro_rules! with_run {
        ($name:literal, |$run:ident $(, $argument:ident: $type:ty)*| $body:expr) => {{
            let shared = shared.clone();
            define(&native, $name, move |$($argument: $type),*| -> Result<_> {
                let $run = shared.get().ok_or(Error::Unknown)?;
                $body
            })?;
        }};
    }

    with_run!("call", |run, ctx: Ctx<'js>, kind: Kind, head: Value<'js>, body: Value<'js>| {
        let (head, body) = match kind {
            Kind::Extract | Kind::Classify => (JsonText::from_js(&ctx, head)?.0, Text::from_js(&ctx, body)?.0),
            _ => (Text::from_js(&ctx, head)?.0, JsonText::from_js(&ctx, body)?.0),
        };
        let line = current_line(&ctx);
        Ok(run.borrow_mut().call(kind, line, &head, &body))
    });
    with_run!("answerTo", |run, id: u32| {
        let Frame { kind, head, body, line, .. } = run.borrow_mut().answer_to(id);
        Ok(List((kind as u8, body, head, line)))
    });
    with_run!("print", |run, ctx: Ctx<'js>, kind: Kind, head: Text, body: Text| {
        let line = current_line(&ctx);
        run.borrow_mut().print(kind, line, &head.0, &body.0);
        Ok(())
    });
    with_run!("stored", |run, key: Text| Ok(run.borrow().stored(&key.0).cloned()));
    with_run!("store", |run, ctx: Ctx<'js>, key: Text, json: JsonText| {
        let fits = run.borrow_mut().store(key.0, json.0);
        let limit = STORE_BYTES / MIB;
        let refusal = || format!("store() holds at most {limit} MiB. Keep less, or delete with store(key, undefined).");
        fits.then_some(()).ok_or_else(|| Exception::throw_range(&ctx, &refusal()))
    });
    with_run!("now", |run| Ok(run.borrow_mut().now() as f64));
    with_run!("started", |run| Ok(run.borrow().started() as f64));
    with_run!("random", |run| Ok(run.borrow_mut().random.f64()));
    // No `catch`, `finally` or promise executor can outlive the process.
    with_run!("exit", |run| {
        run.borrow_mut().finish(Ending::Returned(String::new()), false);
        exit()
    });

    define(&native, "line", |ctx: Ctx<'js>| current_line(&ctx))?;
    define(&native, "compile", |ctx: Ctx<'js>, text: Text, line: Option<u32>| {
        code::compile_called(&ctx, &text.0, line)
    })?;
    define(&native, "uncatchable", |ctx: Ctx<'js>, error: Value<'js>| {
        // SAFETY: both are live, and the call only sets a flag.
        unsafe { qjs::JS_SetUncatchableError(ctx.as_raw().as_ptr(), error.as_raw()) };
        error
    })?;
    define(&native, "hasUnsafeNumber", |json: CString<'js>| has_unsafe_number(json.as_bytes()))?;
    define(&native, "imageType", |data: Text| Image::type_of(&STANDARD.decode(data.0).ok()?))?;
    define(&native, "withAsciiComparison", with_ascii_comparison)?;
    define(&native, "loadModule", |ctx: Ctx<'js>, This(native): This<Object<'js>>, name: String| {
        engine::load_on_demand(&ctx, &name, &native)
    })?;
    web::define_all(&native)?;
    Ok(native)
}

fn exit() -> Result<()> {
    std::process::exit(0)
}
