use std::fs::File;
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
}

impl Journal {
    /// The journal at `path`. Nothing is read or made yet.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// Where the journal is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds `entry` as one line.
    pub fn append(&self, entry: &impl Serialize) -> Result<(), Error> {
        let _lock = Lock::guarding(&self.path)?;
        self.write_line(entry).map_err(Error::writing(&self.path))
    }

    /// Gives `visit` each entry, oldest first, and returns how many lines were unreadable.
    pub fn scan<T: DeserializeOwned>(&self, mut visit: impl FnMut(T)) -> Result<usize, Error> {
        let file = match File::open(&self.path).map_err(Error::reading(&self.path)) {
            Err(error) if error.is_not_found() => return Ok(0),
            file => file?,
        };
        let mut unreadable = 0;
        for line in BufReader::new(file).split(b'\n') {
            let line = line.map_err(Error::reading(&self.path))?;
            match serde_json::from_slice(&line) {
                Ok(entry) => visit(entry),
                Err(_) => unreadable += usize::from(!line.trim_ascii().is_empty()),
            }
        }
        Ok(unreadable)
    }

    fn write_line(&self, entry: &impl Serialize) -> io::Result<()> {
        make_parent(&self.path)?;
        let mut file = File::options().create(true).append(true).read(true).open(&self.path)?;
        // A writer that died mid-line must not take this entry down with its own.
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
