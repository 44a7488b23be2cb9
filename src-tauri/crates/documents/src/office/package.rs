//! The ZIP archive of XML parts that the newer formats are, and edits to those parts.

use std::io::{Cursor, Read, Write};
use std::ops::Range;

use anydoc::ConvertError;
use roxmltree::Node;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Converted;
use crate::flow::raised;
use crate::plain::STRIKE_OUT;
use crate::{MAX_FILE_BYTES, xml};

pub struct Package<'a> {
    pub bytes: &'a [u8],
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// How much more may be unpacked.
    allowance: u64,
}

pub struct Relationship {
    pub id: String,
    /// Such as "header" or "image".
    pub kind: String,
    pub part: String,
}

pub fn damaged(cause: impl ToString) -> ConvertError {
    ConvertError::Malformed { part: None, detail: cause.to_string() }
}

pub fn file_name(part: &str) -> &str {
    part.rsplit('/').next().unwrap_or(part)
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Converted<Self> {
        Ok(Self {
            bytes,
            archive: ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?,
            allowance: 2 * MAX_FILE_BYTES,
        })
    }

    /// Empty if there is no such part.
    pub fn part(&mut self, name: &str) -> Converted<Vec<u8>> {
        let entry = match self.archive.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(Vec::new()),
            entry => entry.map_err(damaged)?,
        };
        let (size, mut bytes) = (entry.size(), Vec::new());
        if size > self.allowance.min(MAX_FILE_BYTES) {
            return Err(ConvertError::ResourceLimit {
                limit: "size",
                detail: format!("{name} takes {} MiB", size >> 20),
            });
        }
        self.allowance -= size;
        entry.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 == size { Ok(bytes) } else { Err(damaged("a part is not of its stated size")) }
    }

    pub fn text(&mut self, name: &str) -> Converted<String> {
        Ok(encoding_rs::UTF_8.decode(&self.part(name)?).0.into_owned())
    }

    /// The parts that a part refers to. The package's own name is empty.
    pub fn related(&mut self, part: &str) -> Converted<Vec<Relationship>> {
        let (folder, name) = part.split_at(part.len() - file_name(part).len());
        let text = self.text(&format!("{folder}_rels/{name}.rels"))?;
        let relationship = |node: Node| {
            let target = node.attribute("Target").filter(|_| node.attribute("TargetMode") != Some("External"))?;
            let mut path = Vec::new();
            for step in (if target.starts_with('/') { "" } else { folder }).split('/').chain(target.split('/')) {
                match step {
                    ".." => drop(path.pop()),
                    "" | "." => {}
                    _ => path.push(step),
                }
            }
            Some(Relationship {
                id: node.attribute("Id")?.into(),
                kind: file_name(node.attribute("Type")?).into(),
                part: path.join("/"),
            })
        };
        Ok(xml::parse(&text).iter().flat_map(|list| list.descendants().filter_map(relationship)).collect())
    }

    /// The document or workbook itself.
    pub fn main_part(&mut self, usual: &str) -> Converted<String> {
        Ok(part_of_kind(&self.related("")?, "officeDocument").unwrap_or(usual).to_owned())
    }

    /// A copy in which these parts have these texts.
    pub fn with(&mut self, changed: &[(String, String)]) -> Converted<Vec<u8>> {
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        let replaced = Vec::from_iter(changed.iter().filter_map(|(name, _)| self.archive.index_for_name(name)));
        for index in (0..self.archive.len()).filter(|index| !replaced.contains(index)) {
            copy.raw_copy_file(self.archive.by_index_raw(index).map_err(damaged)?).map_err(damaged)?;
        }
        for (name, text) in changed {
            copy.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
                .map_err(damaged)?;
            copy.write_all(text.as_bytes())?;
        }
        Ok(copy.finish().map_err(damaged)?.into_inner())
    }
}

pub fn part_of_kind<'a>(related: &'a [Relationship], kind: &str) -> Option<&'a str> {
    related.iter().find(|relationship| relationship.kind == kind).map(|relationship| &*relationship.part)
}

pub fn parsed(text: &str) -> Converted<roxmltree::Document<'_>> {
    xml::parse(text).ok_or_else(|| {
        ConvertError::Unsupported(
            "it is damaged, too large or nested too deep. Save it again, in parts if it is large.".into(),
        )
    })
}

/// Names are matched without their namespace, which differs between editions of a format.
pub trait Element<'a, 'x>: Sized {
    fn name(&self) -> &'x str;
    fn value(&self, attribute: &str) -> Option<&'a str>;
    fn child(&self, name: &str) -> Option<Self>;
    /// Its name with its prefix, as it is written.
    fn tag(&self) -> &'x str;
}

impl<'a, 'x> Element<'a, 'x> for Node<'a, 'x> {
    fn name(&self) -> &'x str {
        self.tag_name().name()
    }

    fn value(&self, name: &str) -> Option<&'a str> {
        self.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
    }

    fn child(&self, name: &str) -> Option<Self> {
        self.children().find(|child| child.name() == name)
    }

    fn tag(&self) -> &'x str {
        let written = &self.document().input_text()[self.range()];
        written.split(['<', '>', '/', ' ', '\t', '\r', '\n']).nth(1).unwrap_or_default()
    }
}

/// Replacements for stretches of a part. One within another that is replaced is dropped.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, node: Node, with: impl Into<String>) {
        self.0.push((node.range(), with.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.0.push((at..at, text.into()));
    }

    pub fn raise_digits(&mut self, element: Node) {
        self.respell(element, |character| [raised(character)]);
    }

    pub fn strike_out(&mut self, element: Node) {
        self.respell(element, |character| [character, STRIKE_OUT]);
    }

    pub fn respell<const N: usize>(&mut self, element: Node, spell: impl Fn(char) -> [char; N]) {
        for node in element.descendants().filter(Node::is_text) {
            let characters = node.text().unwrap_or_default().chars().flat_map(&spell);
            self.replace(node, String::from_iter(characters.map(|character| format!("&#{};", u32::from(character)))));
        }
    }

    /// Puts text before an element's first child and after its last.
    pub fn surround_children(&mut self, parent: Node, before: String, after: String) {
        if let (Some(first), Some(last)) = (parent.first_child(), parent.last_child()) {
            self.insert(first.range().start, before);
            self.insert(last.range().end, after);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The element's text, edited.
    pub fn applied_to(mut self, element: Node) -> String {
        let (source, mut edited, mut from) = (element.document().input_text(), String::new(), element.range().start);
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
        for (range, text) in self.0 {
            if range.start >= from {
                edited.extend([&source[from..range.start], &text]);
                from = range.end;
            }
        }
        edited + &source[from..element.range().end]
    }
}
