//! An append-only file of JSON lines, with optional rotation.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::atomic::make_parent;
use crate::{Error, Lock};

/// A file of JSON lines that many processes append to.
#[derive(Clone, Debug)]
pub struct Journal {
    path: PathBuf,
    /// The bytes at which the file is set aside, and how many such files are kept.
    rotation: Option<(u64, usize)>,
}

impl Journal {
    /// The journal at `path`. Nothing is read or made yet.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), rotation: None }
    }

    /// The same journal, whose file becomes `NAME.1`, `NAME.2` and so on each time it has `bytes`.
    /// The newest `kept` of those stay, and are read with it.
    pub fn rotating(self, bytes: u64, kept: usize) -> Self {
        Self { rotation: Some((bytes, kept)), ..self }
    }

    /// Where the journal is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds `entry` as one line.
    pub fn append(&self, entry: &impl Serialize) -> Result<(), Error> {
        let _lock = Lock::guarding(&self.path)?;
        self.rotate().and_then(|()| self.write_line(entry)).map_err(Error::writing(&self.path))
    }

    /// Gives `visit` each entry, oldest first, and returns how many lines were unreadable.
    pub fn scan<T: DeserializeOwned>(&self, mut visit: impl FnMut(T)) -> Result<usize, Error> {
        let mut unreadable = 0;
        for line in self.open_all()?.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'))
        {
            let line = line.map_err(Error::reading(&self.path))?;
            match serde_json::from_slice(&line) {
                Ok(entry) => visit(entry),
                Err(_) => unreadable += usize::from(!line.trim_ascii().is_empty()),
            }
        }
        Ok(unreadable)
    }

    /// Opens all files, the oldest first. Once they are open, a rotation can neither hide nor
    /// repeat an entry.
    fn open_all(&self) -> Result<Vec<File>, Error> {
        // If the folder cannot be written, the lock fails. Then nobody can rotate either.
        let _lock = self.path.exists().then(|| Lock::guarding(&self.path).ok());
        let paths = self.set_aside().into_iter().map(|number| self.numbered(number));
        let files =
            paths.chain([self.path.clone()]).map(|it| File::open(&it).map_err(Error::reading(&it)));
        files.filter(|file| !file.as_ref().is_err_and(Error::is_not_found)).collect()
    }

    fn rotate(&self) -> io::Result<()> {
        let is_full =
            |(bytes, _): &(u64, usize)| self.path.metadata().is_ok_and(|it| it.len() >= *bytes);
        let Some((_, kept)) = self.rotation.filter(is_full) else { return Ok(()) };
        let older = self.set_aside();
        fs::rename(&self.path, self.numbered(older.last().map_or(1, |last| last + 1)))?;
        older
            .into_iter()
            .rev()
            .skip(kept.saturating_sub(1))
            .try_for_each(|it| fs::remove_file(self.numbered(it)))
    }

    fn set_aside(&self) -> BTreeSet<u64> {
        let siblings =
            self.path.parent().and_then(|it| it.read_dir().ok()).into_iter().flatten().flatten();
        let ours =
            siblings.map(|it| it.path()).filter(|it| it.file_stem() == self.path.file_name());
        ours.filter_map(|it| it.extension()?.to_str()?.parse().ok()).collect()
    }

    fn numbered(&self, number: u64) -> PathBuf {
        self.path.with_added_extension(number.to_string())
    }

    fn write_line(&self, entry: &impl Serialize) -> io::Result<()> {
        make_parent(&self.path)?;
        let mut file = File::options().create(true).append(true).read(true).open(&self.path)?;
        // If a writer died in mid-line, start a new line, so that this entry stays readable.
        let mut line = if ends_mid_line(&mut file)? { vec![b'\n'] } else { Vec::new() };
        serde_json::to_writer(&mut line, entry)?;
        line.push(b'\n');
        file.write_all(&line)
    }
}

fn ends_mid_line(file: &mut File) -> io::Result<bool> {
    let mut last = [b'\n'];
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    Ok(last != [b'\n'])
}
