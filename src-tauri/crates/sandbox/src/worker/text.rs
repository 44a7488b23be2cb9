//! Strings across the engine's boundary.

use std::ffi::c_int;

use rquickjs::{Ctx, FromJs, Function, Result, Value, qjs};

/// A string in which half a surrogate pair, as `slice` can leave, has become U+FFFD.
pub struct Text(pub String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        rquickjs::String::from_js(ctx, value)?.to_string_lossy().map(Self)
    }
}

/// A `localeCompare` that orders two ASCII strings itself, and leaves every other call to `general`.
/// The engine's own widens and normalises both strings first, which dominates a sort.
pub fn with_ascii_comparison<'js>(ctx: Ctx<'js>, general: Function<'js>) -> Value<'js> {
    // SAFETY: the engine copies its one data value, and the new function is owned by the `Value`.
    unsafe {
        let function = qjs::JS_NewCFunctionData(ctx.as_raw().as_ptr(), Some(compare), 1, 0, 1, &mut general.as_raw());
        Value::from_raw(ctx, function)
    }
}

unsafe extern "C" fn compare(
    ctx: *mut qjs::JSContext,
    this: qjs::JSValue,
    count: c_int,
    arguments: *mut qjs::JSValue,
    _magic: c_int,
    general: *mut qjs::JSValue,
) -> qjs::JSValue {
    // SAFETY: the engine passes `count` live arguments, and the data value given above.
    unsafe {
        if count == 1
            && let Some(Some(order)) = with_ascii(ctx, this, |a| with_ascii(ctx, *arguments, |b| a.cmp(b)))
        {
            return qjs::JS_MKVAL(qjs::JS_TAG_INT, order as i32);
        }
        qjs::JS_Call(ctx, *general, this, count, arguments)
    }
}

/// `None` unless `value` is an ASCII string, whose bytes the engine lends with no copy.
unsafe fn with_ascii<T>(ctx: *mut qjs::JSContext, value: qjs::JSValue, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
    // SAFETY: the caller's `ctx` and `value` are live, and the bytes are freed after their last use.
    unsafe {
        if qjs::JS_VALUE_GET_TAG(value) != qjs::JS_TAG_STRING {
            return None;
        }
        let mut len = 0;
        let start = qjs::JS_ToCStringLen2(ctx, &mut len, value, false);
        if start.is_null() {
            return None;
        }
        let bytes = std::slice::from_raw_parts(start.cast::<u8>(), len as usize);
        let result = bytes.is_ascii().then(|| read(bytes));
        qjs::JS_FreeCString(ctx, start);
        result
    }
}
