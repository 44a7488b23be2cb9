//! The quantised copy of a model: aligned arrays, read back in the order that they were written, and mapped.

use std::fs::{self, File};
use std::io::{self, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use atomic_write_file::AtomicWriteFile;
use bytemuck::Pod;
use memmap2::Mmap;

/// Part of each copy's name. Raise it when the order or meaning of the arrays changes.
pub const FORMAT: u32 = 1;
/// A cache line. Each array starts on one, after a line that holds its length.
const LINE: usize = 64;

pub struct Writer(AtomicWriteFile);

impl Writer {
    pub fn put<T: Pod>(&mut self, values: &[T]) -> io::Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let mut head = [0; LINE];
        head[..8].copy_from_slice(&(bytes.len() as u64).to_le_bytes());
        self.0.write_all(&head)?;
        self.0.write_all(bytes)?;
        self.0.write_all(&[0; LINE][..bytes.len().next_multiple_of(LINE) - bytes.len()])
    }
}

/// The file appears whole or not at all.
pub fn write(path: &Path, fill: impl FnOnce(&mut Writer) -> io::Result<()>) -> io::Result<()> {
    let mut writer = Writer(AtomicWriteFile::open(path)?);
    fill(&mut writer)?;
    writer.0.commit()
}

/// Reads the copy at `path`, making it first if it is missing or cut short. Of several processes, one makes it.
pub fn read_or_make<T>(
    path: &Path,
    read: impl Fn(&mut Reader) -> io::Result<T>,
    fill: impl FnOnce(&mut Writer) -> io::Result<()>,
) -> io::Result<T> {
    let open = || read(&mut Reader::open(path)?);
    open().or_else(|_| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let lock = File::create(path.with_extension("lock"))?;
        lock.lock()?;
        open().or_else(|_| write(path, fill).and_then(|()| open()))
    })
}

pub struct Reader {
    map: Arc<Mmap>,
    position: usize,
}

impl Reader {
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: a copy is replaced by renaming, never changed in place.
        let map = unsafe { Mmap::map(&File::open(path)?)? };
        Ok(Self { map: Arc::new(map), position: 0 })
    }

    pub fn take<T: Pod>(&mut self) -> io::Result<Section<T>> {
        let start = self.position + LINE;
        let length = self.map.get(self.position..start).map(|head| bytemuck::pod_read_unaligned::<u64>(&head[..8]));
        let length = length
            .map(|length| u64::from_le(length) as usize)
            .filter(|&length| length > 0 && length <= self.map.len() - start && length.is_multiple_of(size_of::<T>()))
            .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "the quantised copy is damaged"))?;
        self.position = start + length.next_multiple_of(LINE);
        Ok(Section { map: self.map.clone(), bytes: start..start + length, item: PhantomData })
    }
}

/// One array of a mapped file.
pub struct Section<T> {
    map: Arc<Mmap>,
    bytes: Range<usize>,
    item: PhantomData<T>,
}

impl<T: Pod> Deref for Section<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[self.bytes.clone()])
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_copy_is_made_once_by_rivals_and_again_when_cut_short() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("copies/model.q8");
        let made = AtomicUsize::new(0);
        let load = || {
            let fill = |file: &mut Writer| {
                made.fetch_add(1, Ordering::Relaxed);
                file.put(&[1i8, 2, 3]).and_then(|()| file.put(&[0.5f32; 40]))
            };
            let read = |file: &mut Reader| Ok((file.take::<i8>()?.to_vec(), file.take::<f32>()?.to_vec()));
            assert_eq!(read_or_make(&path, read, fill).unwrap(), (vec![1, 2, 3], vec![0.5; 40]));
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(load))));
        assert_eq!(made.load(Ordering::Relaxed), 1);

        File::options().write(true).open(&path).unwrap().set_len(200).unwrap();
        load();
        assert_eq!(made.load(Ordering::Relaxed), 2);
    }
}
