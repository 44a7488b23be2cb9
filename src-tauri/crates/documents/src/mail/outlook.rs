//! A message as Outlook saves it: a compound file with a stream for each property ([MS-OXMSG]).

use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use cfb::CompoundFile;
use mail_parser::{DateTime, MessageParser};
use readback_types::Result;

use super::{Headers, add_body, fuller, person, plain_body};
use crate::enclosed::Parts;
use crate::office::{self, COMPOUND};
use crate::plain::{decode_declared, decode_markup};
use crate::{File, html, unreadable};

/// Holds the properties of a fixed size.
const PROPERTIES: &str = "__properties_version1.0";
const INNER_MESSAGE: &str = "__substg1.0_3701000D";

const SUBJECT: u16 = 0x0037;
const SENT_AT: u16 = 0x0039;
const SENT_HEADERS: u16 = 0x007D;
const RECIPIENT_KIND: u16 = 0x0C15;
const SENDER_NAME: u16 = 0x0C1A;
const SENDER_ADDRESSES: [u16; 2] = [0x5D01, 0x0C1F];
const PLAIN_BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const ADDRESSES: [u16; 2] = [0x39FE, 0x3003];
const ATTACHED_BYTES: u16 = 0x3701;
const ATTACHED_NAMES: [u16; 3] = [0x3707, 0x3704, DISPLAY_NAME];
const CONTENT_ID: u16 = 0x3712;
const HTML_CODE_PAGE: u16 = 0x3FDE;
const CODE_PAGE: u16 = 0x3FFD;

pub fn is_outlook(bytes: &[u8]) -> bool {
    bytes.starts_with(COMPOUND) && CompoundFile::open(Cursor::new(bytes)).is_ok_and(|file| file.exists(PROPERTIES))
}

pub fn read_outlook(file: &File) -> Result<Parts> {
    let damaged = |_| unreadable(&file.name, "the message is damaged. Save it again.");
    let mut message =
        Message { name: &file.name, file: CompoundFile::open(Cursor::new(&file.bytes[..])).map_err(damaged)? };
    let mut mail = Parts::from(message.headers());
    add_body(&mut mail, message.body()?);
    for storage in message.storages("__attach") {
        let name = ATTACHED_NAMES.iter().find_map(|&id| message.text(&storage, id)).unwrap_or("unnamed".into());
        let bytes =
            message.binary(&storage, ATTACHED_BYTES).or_else(|| message.inner(&storage.join(INNER_MESSAGE)).ok());
        match bytes {
            Some(bytes) => {
                let is_set_in_text = message.text(&storage, CONTENT_ID).is_some() && crate::picture::is_picture(&bytes);
                mail.enclose(&name, bytes, !is_set_in_text);
            }
            None => mail.body.gap(format!("the attachment {name}"), "the message only links to it."),
        }
    }
    Ok(mail)
}

/// An RTF body. The library trusts the stated size of one that is not compressed, and some programs state it wrongly.
fn unpacked(packed: &[u8]) -> Option<Vec<u8>> {
    let (header, content) = packed.split_first_chunk::<16>()?;
    if &header[8..12] == b"MELA" {
        return Some(content.to_vec());
    }
    Some(compressed_rtf::decompress_rtf(packed).ok()?.chars().map(|byte| byte as u8).collect())
}

struct Message<'a> {
    name: &'a str,
    file: CompoundFile<Cursor<&'a [u8]>>,
}

impl Message<'_> {
    fn headers(&mut self) -> Headers {
        let root = Path::new("/");
        let (mut to, mut cc) = (Vec::new(), Vec::new());
        for storage in self.storages("__recip") {
            let recipient = self.person(&storage, DISPLAY_NAME, ADDRESSES);
            match self.number(&storage, RECIPIENT_KIND).map(|kind| kind & 3) {
                Some(2) => cc.push(recipient),
                Some(3) => {}
                _ => to.push(recipient),
            }
        }
        // The header has the sender's own day and hour. The property is in tenths of a microsecond since 1601.
        let sent = self.text(root, SENT_HEADERS).unwrap_or_default();
        let date = MessageParser::new()
            .parse_headers(sent.as_bytes())
            .and_then(|sent| sent.header_raw("Date").map(str::to_owned));
        let seconds = self.number(root, SENT_AT).map(|ticks| (ticks / 10_000_000) as i64 - 11_644_473_600);
        Headers {
            from: Some(self.person(root, SENDER_NAME, SENDER_ADDRESSES)),
            to: Some(to.join(", ")),
            cc: Some(cc.join(", ")),
            subject: self.text(root, SUBJECT),
            date: date.or(seconds
                .filter(|&seconds| seconds > 0)
                .map(|seconds| DateTime::from_timestamp(seconds).to_rfc822())),
        }
    }

    fn body(&mut self) -> Result<Parts> {
        let root = Path::new("/");
        let plain = plain_body(&self.text(root, PLAIN_BODY).unwrap_or_default());
        let charset = self.charset(HTML_CODE_PAGE);
        let page = self.binary(root, HTML_BODY).map(|bytes| decode_markup(self.name, &bytes, charset)).transpose()?;
        let rtf = self.binary(root, RTF_BODY).and_then(|packed| unpacked(&packed));
        let rich =
            match (page.or_else(|| self.text(root, HTML_BODY)).or_else(|| office::html_within(rtf.as_ref()?)), rtf) {
                (Some(page), _) => html::read(self.name, &page),
                (None, Some(rtf)) => office::read(&File::new(self.name, rtf)?),
                (None, None) => return Ok(plain),
            };
        Ok(if plain.body.text.is_empty() { rich? } else { fuller(plain, rich.unwrap_or_default()) })
    }

    fn storages(&self, prefix: &str) -> Vec<PathBuf> {
        let entries =
            self.file.read_root_storage().filter(|entry| entry.is_storage() && entry.name().starts_with(prefix));
        entries.map(|entry| entry.path().to_owned()).collect()
    }

    fn stream(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.open_stream(path)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn property(&mut self, storage: &Path, id: u16, kind: u16) -> Option<Vec<u8>> {
        self.stream(&storage.join(format!("__substg1.0_{id:04X}{kind:04X}"))).ok()
    }

    fn binary(&mut self, storage: &Path, id: u16) -> Option<Vec<u8>> {
        self.property(storage, id, 0x0102)
    }

    fn text(&mut self, storage: &Path, id: u16) -> Option<String> {
        let text = match self.property(storage, id, 0x001F) {
            Some(wide) => encoding_rs::UTF_16LE.decode(&wide).0.replace('\0', ""),
            None => {
                let mut narrow = self.property(storage, id, 0x001E)?;
                narrow.retain(|&byte| byte != 0);
                decode_declared(self.name, &narrow, self.charset(CODE_PAGE)).ok()?
            }
        };
        (!text.is_empty()).then_some(text)
    }

    /// Each takes 16 bytes, after a header whose length depends on the storage.
    fn number(&mut self, storage: &Path, id: u16) -> Option<u64> {
        let table = self.stream(&storage.join(PROPERTIES)).ok()?;
        let entry = table.rchunks_exact(16).find(|entry| entry[2..4] == id.to_le_bytes() && entry[0] != 0)?;
        Some(u64::from_le_bytes(entry[8..].try_into().ok()?))
    }

    fn charset(&mut self, id: u16) -> Option<&'static str> {
        codepage::to_encoding(self.number(Path::new("/"), id)? as u16).map(|encoding| encoding.name())
    }

    /// Exchange's own addresses mean nothing to a reader.
    fn person(&mut self, storage: &Path, name: u16, addresses: [u16; 2]) -> String {
        let address = addresses.iter().filter_map(|&id| self.text(storage, id)).find(|address| address.contains('@'));
        person(self.text(storage, name).as_deref(), address.as_deref())
    }

    /// An attached message as a file of its own.
    fn inner(&mut self, storage: &Path) -> io::Result<Vec<u8>> {
        let mut copy = CompoundFile::create(Cursor::new(Vec::new()))?;
        for entry in Vec::from_iter(self.file.walk_storage(storage)?.skip(1)) {
            let path = Path::new("/").join(entry.path().strip_prefix(storage).map_err(io::Error::other)?);
            if entry.is_stream() {
                let mut stream = copy.create_stream(path)?;
                stream.write_all(&self.stream(entry.path())?)?;
                stream.flush()?;
            } else {
                copy.create_storage(path)?;
            }
        }
        Ok(copy.into_inner().into_inner())
    }
}
