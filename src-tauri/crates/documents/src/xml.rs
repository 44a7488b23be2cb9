//! XML data as "Label: value" lines, with records that repeat as a table.

use std::collections::{HashMap, HashSet};

use roxmltree::{Node, ParsingOptions};

use crate::builder::Builder;
use crate::flow::{Break, Flow, Look};
use crate::is_binary_text;
use crate::table::{Slot, Table};

const MAX_DEPTH: usize = 128;
const MAX_NODES: u32 = 4_000_000;
const MAX_COLUMNS: usize = 100;
const MAX_PATH: usize = 4;

/// Parses within bounds on depth and size.
pub fn parse(xml: &str) -> Option<roxmltree::Document<'_>> {
    let mut depth = 0usize;
    for tag in xml.split('<').skip(1) {
        let is_empty = || tag.split_once('>').is_some_and(|(inside, _)| inside.ends_with('/'));
        match tag.bytes().next() {
            Some(b'/') => depth = depth.saturating_sub(1),
            Some(b'!' | b'?') => {}
            _ if is_empty() => {}
            _ if depth == MAX_DEPTH => return None,
            _ => depth += 1,
        }
    }
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    roxmltree::Document::parse_with_options(xml, options).ok()
}

/// `None` if it does not parse.
pub fn read(xml: &str) -> Option<Builder> {
    let mut flow = Flow::default();
    write(parse(xml.trim_start())?.root_element(), &mut flow);
    Some(flow.out)
}

fn write(element: Node, flow: &mut Flow) {
    let name = label(element.tag_name().name());
    let value = value(element);
    let has_fields = value.is_empty() && element.children().any(|child| child.is_element());
    let mut attributes = attributes(element).peekable();
    flow.owe(if has_fields { Break::Paragraph } else { Break::Line });
    if is_binary_text(&value) {
        return flow.out.gap(format!("the file in the element {}", element.tag_name().name()), "it is not unpacked.");
    } else if !value.is_empty() {
        flow.write(&format!("{name}: {value}"), Look::default());
    } else if has_fields || attributes.peek().is_some() {
        flow.write(&path(element), Look::default());
    }
    for (attribute, value) in attributes {
        flow.owe(Break::Line);
        flow.write(&format!("{name} {attribute}: {value}"), Look::default());
    }
    if has_fields {
        write_all(&Vec::from_iter(element.children().filter(Node::is_element)), flow);
    }
}

/// Its name after those of the nearest elements around it, which say whose "Address" it is. The root says nothing.
fn path(element: Node) -> String {
    let outer = element.ancestors().skip(1).filter(|outer| outer.parent_element().is_some()).take(MAX_PATH - 1);
    let mut names = Vec::from_iter([element].into_iter().chain(outer).map(|step| label(step.tag_name().name())));
    names.reverse();
    names.join(" > ")
}

fn write_all(elements: &[Node], flow: &mut Flow) {
    for alike in elements.chunk_by(|a, b| a.tag_name() == b.tag_name()) {
        let lists = list_names(alike);
        let Some(table) = table(alike, &lists) else {
            alike.iter().for_each(|element| write(*element, flow));
            continue;
        };
        let name = label(alike[0].tag_name().name());
        flow.owe(Break::Paragraph);
        flow.write(&name, Look::default());
        flow.block(table);
        // A row has no room for a record's own lists, so they follow under its name and first value.
        for &record in alike {
            let is_outermost = |element: &Node| list_around(*element, record, &lists) == Some(*element);
            let listed = Vec::from_iter(record.descendants().filter(is_outermost));
            if !listed.is_empty() {
                let first = fields(record, &lists).into_iter().flatten().next().unwrap_or_default().1;
                flow.owe(Break::Paragraph);
                flow.write(&format!("{name} {first}"), Look::default());
                write_all(&listed, flow);
            }
        }
        flow.owe(Break::Paragraph);
    }
    flow.owe(Break::Paragraph);
}

/// The names of the elements that repeat within any of the records.
fn list_names<'x>(records: &[Node<'_, 'x>]) -> HashSet<&'x str> {
    let records = records.iter().filter(|_| records.len() > 1);
    let repeats = |element: &Node| {
        element.is_element() && element.next_sibling_element().is_some_and(|next| next.tag_name() == element.tag_name())
    };
    records
        .flat_map(|record| record.descendants().skip(1))
        .filter(repeats)
        .map(|element| element.tag_name().name())
        .collect()
}

/// The outermost item of a list that the element is, or lies in.
fn list_around<'a, 'x>(element: Node<'a, 'x>, record: Node<'a, 'x>, lists: &HashSet<&str>) -> Option<Node<'a, 'x>> {
    element
        .ancestors()
        .take_while(|above| *above != record)
        .filter(|above| lists.contains(above.tag_name().name()))
        .last()
}

/// `IssueDate` and `issue_date` as two words.
fn label(name: &str) -> String {
    let mut words = String::new();
    for character in name.chars() {
        words.extend((character.is_uppercase() && words.ends_with(char::is_lowercase)).then_some(' '));
        words.push(if character == '_' { ' ' } else { character });
    }
    words
}

fn is_currency(attribute: &roxmltree::Attribute) -> bool {
    attribute.name().to_ascii_lowercase().starts_with("currency") || attribute.name() == "Ccy"
}

/// All its words if it has any of its own, with the currency that an attribute gives them.
fn value(element: Node) -> String {
    let words = |node: Node<'_, '_>| node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty());
    if !element.children().any(words) {
        return String::new();
    }
    let texts = element.descendants().filter(Node::is_text).filter_map(|node| node.text());
    let currency = element.attributes().find(is_currency).map(|currency| currency.value());
    Vec::from_iter(texts.chain(currency).flat_map(str::split_whitespace)).join(" ")
}

/// Those that hold data and are not part of the value.
fn attributes<'a>(element: Node<'a, '_>) -> impl Iterator<Item = (String, &'a str)> {
    let has_value = !value(element).is_empty();
    let data = element
        .attributes()
        .filter(move |attribute| attribute.namespace().is_none() && !(has_value && is_currency(attribute)));
    data.map(|attribute| (label(attribute.name()), attribute.value()))
}

/// Records of several fields, if none has a field twice.
fn table(records: &[Node], lists: &HashSet<&str>) -> Option<Builder> {
    let mut paths = Vec::<Vec<String>>::new();
    let mut rows = Vec::new();
    for record in Some(records).filter(|records| records.len() > 1)? {
        let mut row = HashMap::new();
        for (path, value) in fields(*record, lists)? {
            let column = paths.iter().position(|known| *known == path).unwrap_or(paths.len());
            paths.extend((column == paths.len()).then_some(path));
            if column == MAX_COLUMNS || is_binary_text(&value) || row.insert(column, value).is_some() {
                return None;
            }
        }
        rows.push(row);
    }
    // A heading is the field's name, and its parent's too where that alone is not enough.
    let heading = |path: &Vec<String>| {
        let end = |path: &[String], length: usize| path[path.len().saturating_sub(length)..].join(" ");
        let is_unique =
            |&length: &usize| paths.iter().filter(|other| end(other, length) == end(path, length)).count() == 1;
        end(path, (1..path.len()).find(is_unique).unwrap_or(path.len()))
    };
    let mut table = Table::default();
    table.row(paths.iter().enumerate().map(|(column, path)| Slot::of_value(column, &heading(path), true)).collect());
    for row in rows {
        table.row(
            (0..paths.len()).filter_map(|column| Some(Slot::of_value(column, row.get(&column)?, false))).collect(),
        );
    }
    (paths.len() > 1).then(|| table.finish())
}

/// Each value in a record but for its lists, under the names that lead to it. `None` if the record is itself a value.
fn fields(record: Node, lists: &HashSet<&str>) -> Option<Vec<(Vec<String>, String)>> {
    let mut fields = Vec::new();
    for element in record.descendants().filter(|node| node.is_element() && list_around(*node, record, lists).is_none())
    {
        let above = element.ancestors().take_while(|ancestor| *ancestor != record);
        let mut path = Vec::from_iter(above.map(|ancestor| label(ancestor.tag_name().name())));
        path.reverse();
        let value = value(element);
        if !value.is_empty() && (element == record || element.first_element_child().is_some()) {
            return None;
        }
        fields.extend((!value.is_empty()).then(|| (path.clone(), value)));
        fields.extend(attributes(element).map(|(name, value)| ([&path[..], &[name]].concat(), value.to_owned())));
    }
    Some(fields)
}
