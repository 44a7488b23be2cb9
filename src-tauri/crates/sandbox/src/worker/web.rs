//! The libraries behind `URL`, `URLSearchParams`, `TextEncoder` and `TextDecoder`.

use std::cell::RefCell;

use encoding_rs::{DecoderResult, Encoding};
use rquickjs::{Ctx, Exception, Function, Object, Result, TypedArray};
use url::{Url, form_urlencoded, quirks};

use super::natives::define;
use super::text::Text;

pub fn define_all<'js>(native: &Object<'js>) -> Result<()> {
    define(native, "parseUrl", |href: Text, base: Option<Text>| {
        let base = base.map(|base| Url::parse(&base.0)).transpose().ok()?;
        Url::options().base_url(base.as_ref()).parse(&href.0).ok().map(String::from)
    })?;
    define(native, "urlPart", |href: String, part: String| url_part(&Url::parse(&href).ok()?, &part))?;
    define(native, "withUrlPart", |href: String, part: String, value: Text| with_url_part(&href, &part, &value.0))?;
    define(native, "parseQuery", |query: Text| {
        form_urlencoded::parse(query.0.as_bytes())
            .into_owned()
            .map(|(name, value)| vec![name, value])
            .collect::<Vec<_>>()
    })?;
    define(native, "encodeQueryPart", |part: Text| {
        form_urlencoded::byte_serialize(part.0.as_bytes()).collect::<String>()
    })?;
    define(native, "encodeUtf8", |ctx: Ctx<'js>, text: Text| TypedArray::<u8>::new_copy(ctx, text.0))?;
    define(native, "encodingName", |label: Text| encoding(&label.0).map(|encoding| encoding.name().to_lowercase()))?;
    define(native, "createDecoder", create_decoder)
}

fn url_part(url: &Url, part: &str) -> Option<String> {
    let read = match part {
        "origin" => return Some(quirks::origin(url)),
        "protocol" => quirks::protocol,
        "username" => quirks::username,
        "password" => quirks::password,
        "host" => quirks::host,
        "hostname" => quirks::hostname,
        "port" => quirks::port,
        "pathname" => quirks::pathname,
        "search" => quirks::search,
        "hash" => quirks::hash,
        _ => return None,
    };
    Some(read(url).into())
}

/// `None` if the value does not suit the part, which the standard has a setter ignore.
fn with_url_part(href: &str, part: &str, value: &str) -> Option<String> {
    let mut url = Url::parse(href).ok()?;
    match part {
        "protocol" => quirks::set_protocol(&mut url, value).ok()?,
        "username" => quirks::set_username(&mut url, value).ok()?,
        "password" => quirks::set_password(&mut url, value).ok()?,
        "host" => quirks::set_host(&mut url, value).ok()?,
        "hostname" => quirks::set_hostname(&mut url, value).ok()?,
        "port" => quirks::set_port(&mut url, value).ok()?,
        "pathname" => quirks::set_pathname(&mut url, value),
        "search" => quirks::set_search(&mut url, value),
        "hash" => quirks::set_hash(&mut url, value),
        _ => return None,
    }
    Some(url.into())
}

fn encoding(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// A function `(bytes, last)` that decodes one stream, piece by piece.
fn create_decoder<'js>(ctx: Ctx<'js>, label: String, fatal: bool, keep_bom: bool) -> Result<Function<'js>> {
    let encoding = encoding(&label).ok_or(rquickjs::Error::Unknown)?;
    let decoder =
        if keep_bom { encoding.new_decoder_without_bom_handling() } else { encoding.new_decoder_with_bom_removal() };
    let decoder = RefCell::new(decoder);
    Function::new(ctx, move |ctx: Ctx<'js>, bytes: TypedArray<'js, u8>, last: bool| {
        // SAFETY: no JavaScript runs while the bytes are borrowed.
        let bytes = unsafe { bytes.as_bytes() }.unwrap_or_default();
        let mut decoder = decoder.borrow_mut();
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        if !fatal {
            let _ = decoder.decode_to_string(bytes, &mut text, last);
        } else if decoder.decode_to_string_without_replacement(bytes, &mut text, last).0 != DecoderResult::InputEmpty {
            return Err(Exception::throw_type(&ctx, &format!("The bytes are not valid {label}.")));
        }
        Ok(text)
    })
}
