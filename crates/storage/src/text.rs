//! Reads a text file that a person wrote or a program printed, within a limit on its size.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use crate::Error;

/// The text of a regular file of at most `limit` bytes, without its byte order mark and with `\n`
/// for every line ending.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    let bytes = read_bytes(path, limit)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(Error::NotText { path: path.to_owned() });
    }
    Ok(with_line_feeds(text))
}

/// The same for what a program has printed, which may hold any bytes.
#[doc(hidden)]
pub fn read_output(path: &Path, limit: u64) -> Result<String, Error> {
    Ok(with_line_feeds(String::from_utf8_lossy(&read_bytes(path, limit)?)))
}

fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let metadata = path.metadata().map_err(Error::reading(path))?;
    if !metadata.is_file() {
        return Err(Error::NotAFile { path: path.to_owned() });
    }
    if metadata.len() > limit {
        return Err(Error::TooLarge { path: path.to_owned(), limit });
    }
    fs::read(path).map_err(Error::reading(path))
}

fn with_line_feeds(text: Cow<'_, str>) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}
