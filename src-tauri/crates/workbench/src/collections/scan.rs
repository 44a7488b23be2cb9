//! What a collection's folder holds now. Only files whose size or times have changed are opened.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{MAIN_SEPARATOR, Path};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use readback_documents::File;
use readback_store::collections::{CollectionRow, KnownFile};
use readback_types::{Error, FileId, Result};
use tokio_util::sync::CancellationToken;

use crate::Workbench;
use crate::batch::{Input, MAX_INPUTS, TextColumn, label_of, too_many};
use crate::workbench::blocking;

/// How long a file's times may stay the same while it changes, where they are in whole seconds and where finer.
const COARSE_TICK: Duration = Duration::from_secs(2);
const FINE_TICK: Duration = Duration::from_millis(20);

pub(super) struct Item {
    pub label: String,
    /// `None`: it has no bytes to give.
    pub content: Option<FileId>,
    /// With its file's path. `None` for one that was not opened, and so is as its row has it.
    pub input: Option<(Input, String)>,
}

#[derive(Default)]
pub(super) struct Scan {
    pub items: Vec<Item>,
    /// The files that were opened, as they will be known once their rows are current.
    pub opened: Vec<KnownFile>,
    /// The known files that have changed or gone.
    pub forgotten: Vec<String>,
    /// How many files were left for later, because they may still be being written.
    pub arriving: u32,
    pub exports: Vec<String>,
}

/// Unlike the time of writing, no program can set it, so a copy that keeps its original's time still shows.
fn last_touched(file: &Metadata) -> SystemTime {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
    }
    #[cfg(not(unix))]
    file.modified().unwrap_or(UNIX_EPOCH)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

fn stamp(file: &Metadata) -> String {
    let [written, touched] = [file.modified().unwrap_or(UNIX_EPOCH), last_touched(file)].map(since_epoch);
    format!("{} {} {}", file.len(), written.as_nanos(), touched.as_nanos())
}

/// In either direction, since a file server has a clock of its own.
fn was_touched_within(file: &Metadata, span: Duration, of: SystemTime) -> bool {
    since_epoch(last_touched(file)).abs_diff(since_epoch(of)) < span
}

/// Whether any later change would give it another stamp.
fn has_firm_stamp(file: &Metadata, now: SystemTime) -> bool {
    let is_coarse = since_epoch(last_touched(file)).subsec_nanos() == 0;
    !was_touched_within(file, if is_coarse { COARSE_TICK } else { FINE_TICK }, now)
}

fn content_of(input: &Input) -> Option<FileId> {
    match &input.text {
        Some(text) => text.as_ref().ok().map(FileId::of),
        None => {
            let file = File::read("", std::fs::File::open(&input.file).ok()?).ok()?;
            (!file.bytes.is_empty()).then(|| FileId::of(&*file.bytes))
        }
    }
}

/// Several lines may have one id. `used` has each label, with how often it has been wanted.
fn unused_label(wanted: String, used: &mut HashMap<String, u32>) -> String {
    let times = *used.entry(wanted.clone()).and_modify(|times| *times += 1).or_insert(1);
    if times == 1 { wanted } else { unused_label(format!("{wanted} ({times})"), used) }
}

pub(super) struct Scanner<'a> {
    pub folder: &'a Path,
    pub column: Option<&'a TextColumn>,
    pub rows: &'a [CollectionRow],
    /// By path.
    pub known: HashMap<String, KnownFile>,
    /// A file that was touched as lately as this is left for later.
    pub settling: Duration,
    pub stop: CancellationToken,
}

impl Scanner<'_> {
    pub async fn scan(mut self, workbench: &Workbench) -> Result<Scan> {
        let folder = self.folder;
        if let Err(cause) = folder.read_dir() {
            let advice = "Its rows are kept. Put it back, or choose the folder's new place";
            return Err(Error::not_found(format!(
                "The folder {} cannot be read: {cause}. {advice}.",
                folder.display()
            )));
        }
        let (now, listing) = (SystemTime::now(), workbench.files_under(folder).await?);
        let inside =
            |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let present = self.rows.iter().filter(|row| !row.removed);
        let contents: HashMap<&str, FileId> = present.map(|row| (row.label.as_str(), row.content)).collect();
        let as_in_table = |label: &String| {
            Some(Item { label: label.clone(), content: Some(*contents.get(label.as_str())?), input: None })
        };

        let mut scan = Scan { exports: listing.exports.iter().map(|path| inside(path)).collect(), ..Scan::default() };
        let mut to_open = Vec::new();
        for found in listing.files {
            let path = inside(&found.path);
            let (metadata, known) = (found.metadata.as_ref().ok(), self.known.remove(&path));
            let is_unchanged = known.as_ref().zip(metadata).is_some_and(|(known, file)| known.stamp == stamp(file));
            let items =
                known.as_ref().and_then(|known| known.labels.iter().map(as_in_table).collect::<Option<Vec<_>>>());
            match items {
                Some(items) if is_unchanged => scan.items.extend(items),
                items if metadata.is_some_and(|file| was_touched_within(file, self.settling, now)) => {
                    scan.arriving += 1;
                    scan.items.extend(items.unwrap_or_else(|| Vec::from_iter(as_in_table(&path))));
                }
                _ => {
                    scan.forgotten.extend(known.map(|known| known.path));
                    to_open.push((found, path));
                }
            }
        }
        scan.forgotten.extend(self.known.into_keys());
        if to_open.is_empty() {
            return Ok(scan);
        }

        let (mut used, mut inputs) =
            (HashMap::from_iter(scan.items.iter().map(|item| (item.label.clone(), 1))), Vec::new());
        for (found, path) in to_open {
            if workbench.recognise_export(&found.path).await {
                scan.exports.push(path);
                continue;
            }
            let mut labels = Vec::new();
            for input in workbench.inputs_of(&found, (&path, found.path.clone()), self.column).await {
                let label = unused_label(label_of(&input.id), &mut used);
                labels.push(label.clone());
                inputs.push((label, input, path.clone()));
            }
            if used.len() > MAX_INPUTS {
                return Err(too_many());
            }
            let file = found.metadata.ok().filter(|file| has_firm_stamp(file, now));
            scan.opened.extend(file.map(|file| KnownFile { path, stamp: stamp(&file), labels }));
        }
        let stop = self.stop;
        let hash = move |(label, input, path): (String, Input, String)| match stop.is_cancelled() {
            true => Err(Error::cancelled()),
            false => Ok(Item { label, content: content_of(&input), input: Some((input, path)) }),
        };
        scan.items.extend(blocking(move || inputs.into_iter().map(hash).collect::<Result<Vec<_>>>()).await?);
        // A file that could not be opened is tried again each time, as the cause may pass with no change to it.
        let closed = scan.items.iter().filter(|item| item.content.is_none()).map(|item| &item.label);
        let closed = HashSet::<_>::from_iter(closed);
        scan.opened.retain(|file| !closed.contains(&file.path));
        Ok(scan)
    }
}
