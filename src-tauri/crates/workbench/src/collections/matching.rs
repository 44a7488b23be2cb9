//! Which row each of a folder's inputs is, by its label and its bytes.

use std::collections::HashMap;

use readback_store::collections::CollectionRow;
use readback_types::FileId;

/// An input's label, and its hash unless it has no bytes to give.
pub(super) type Identity<'a> = (&'a str, Option<FileId>);

/// The numbers are places among the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Same(usize),
    /// It has another label, or is back.
    Moved(usize),
    Changed(usize),
    Added,
}

/// Each input's fate, and the rows whose input is gone.
pub(super) fn match_rows(inputs: &[Identity], rows: &[CollectionRow]) -> (Vec<Fate>, Vec<usize>) {
    let present = rows.iter().enumerate().filter(|(_, row)| !row.removed);
    let by_label: HashMap<&str, usize> = present.map(|(at, row)| (row.label.as_str(), at)).collect();
    let (mut fates, mut is_taken) = (vec![Fate::Added; inputs.len()], vec![false; rows.len()]);

    for (fate, (label, content)) in fates.iter_mut().zip(inputs) {
        let is_same = |row: &CollectionRow| content.map_or(row.error.is_some(), |content| content == row.content);
        if let Some(&at) = by_label.get(label).filter(|at| is_same(&rows[**at])) {
            (*fate, is_taken[at]) = (Fate::Same(at), true);
        }
    }

    let mut by_content = HashMap::<FileId, Vec<usize>>::new();
    for (at, row) in rows.iter().enumerate().filter(|(at, row)| row.from_folder && !is_taken[*at]) {
        by_content.entry(row.content).or_default().push(at);
    }
    for (fate, (label, content)) in fates.iter_mut().zip(inputs).filter(|(fate, _)| **fate == Fate::Added) {
        let Some(alike) = content.and_then(|content| by_content.get_mut(&content)) else { continue };
        let likeliest =
            (0..alike.len()).min_by_key(|&nth| (rows[alike[nth]].label != *label, rows[alike[nth]].removed));
        if let Some(at) = likeliest.map(|nth| alike.remove(nth)) {
            (*fate, is_taken[at]) = (Fate::Moved(at), true);
        }
    }

    let mut displaced = Vec::new();
    for (fate, (label, _)) in fates.iter_mut().zip(inputs) {
        match (*fate, by_label.get(label).filter(|at| !is_taken[**at])) {
            (Fate::Added, Some(&at)) => (*fate, is_taken[at]) = (Fate::Changed(at), true),
            (Fate::Moved(_), Some(&at)) if !rows[at].from_folder => displaced.push(at),
            _ => {}
        }
    }
    let gone = (0..rows.len()).filter(|&at| !is_taken[at] && rows[at].from_folder && !rows[at].removed);
    (fates, gone.chain(displaced).collect())
}

#[cfg(test)]
mod tests {
    use super::Fate::*;
    use super::*;

    /// Each is `label=content`, and a removed row is led by `-`.
    fn fates(rows: &str, inputs: &str) -> (Vec<Fate>, Vec<usize>) {
        let row = |written: &str| {
            let (label, content) = written.trim_start_matches('-').split_once('=').unwrap();
            let (label, content, removed) = (label.into(), FileId::of(content), written.starts_with('-'));
            CollectionRow {
                id: 0,
                label,
                source: content,
                content,
                error: None,
                gaps: None,
                from_folder: true,
                removed,
                names: vec![],
            }
        };
        let inputs = inputs.split(' ').filter_map(|it| it.split_once('=')).map(|it| (it.0, Some(FileId::of(it.1))));
        match_rows(&Vec::from_iter(inputs), &Vec::from_iter(rows.split(' ').map(row)))
    }

    #[test]
    fn a_row_follows_its_bytes_before_its_name() {
        assert_eq!(fates("a=1 b=2", "a=2 b=1"), (vec![Moved(1), Moved(0)], vec![]));
        assert_eq!(fates("a=1 b=2", "a=3 copy=2 b=2"), (vec![Changed(0), Added, Same(1)], vec![]));
        assert_eq!(fates("1=x 2=y 3=z", "1=x 2=z"), (vec![Same(0), Moved(2)], vec![1]));
        assert_eq!(fates("-a=1 -b=1 -c=2", "b=1 c=3"), (vec![Moved(1), Added], vec![]));
    }
}
