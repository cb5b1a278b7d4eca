//! Adds and removes pitcrew's entries in config files that are otherwise the user's.

mod json;
mod script;
mod toml;
mod whole;

use std::fs;
use std::io::ErrorKind;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use pitcrew_storage::write_atomic;
use serde_json::Value;

pub(crate) use self::json::Json;
pub(crate) use self::script::Script;
pub(crate) use self::toml::Toml;
pub(crate) use self::whole::WholeFile;

/// What every editor calls the server.
const NAME: &str = "pitcrew";
/// This is large, because Claude Code keeps its history in its config file.
const MAX_BYTES: u64 = 64 << 20;
const MARK: &str = "\u{FEFF}";

/// One of an editor's files, and what we want in it.
pub struct ConfigFile {
    path: PathBuf,
    format: Box<dyn Format>,
}

/// How one kind of config file is read and edited. Texts have LF line endings, and are empty for a
/// file that does not exist. An error says what is wrong with the file.
pub(crate) trait Format: Send {
    fn put(&self, text: &str) -> Result<String, String>;

    fn remove(&self, text: &str) -> Result<String, String>;

    fn server(&self, _text: &str) -> Result<Option<Value>, String> {
        Ok(None)
    }

    /// The words of each hook that we want, as `text` has it.
    fn hooks(&self, _text: &str) -> Result<Vec<Option<Vec<String>>>, String> {
        Ok(Vec::new())
    }

    fn is_program(&self) -> bool {
        false
    }
}

/// A file's text, before and after. An empty text stands for no file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// What it holds.
    pub before: String,
    /// What it is to hold.
    pub after: String,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix marks a file as a program"))]
    is_program: bool,
}

/// Why a file is left alone.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct Refusal {
    path: PathBuf,
    cause: String,
}

impl ConfigFile {
    pub(crate) fn new(path: PathBuf, format: impl Format + 'static) -> Self {
        Self { path, format: Box::new(format) }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What would add our entries, or bring them up to date.
    pub fn with_ours(&self) -> Result<Change, Refusal> {
        self.change(|text| self.format.put(text))
    }

    /// What would take them out.
    pub fn without_ours(&self) -> Result<Change, Refusal> {
        self.change(|text| self.format.remove(text))
    }

    /// Our entries alone, for a person to paste.
    pub fn snippet(&self) -> String {
        self.format.put("").unwrap_or_default()
    }

    /// The server's entry as it is now.
    pub fn server(&self) -> Result<Option<Value>, Refusal> {
        self.format
            .server(self.read()?.trim_start_matches(MARK))
            .map_err(|cause| self.refusal(cause))
    }

    /// For each hook that belongs here, its words as they are now.
    pub fn hooks(&self) -> Result<Vec<Option<Vec<String>>>, Refusal> {
        self.format
            .hooks(self.read()?.trim_start_matches(MARK))
            .map_err(|cause| self.refusal(cause))
    }

    /// The file keeps its byte order mark and its line endings.
    fn change(&self, edit: impl Fn(&str) -> Result<String, String>) -> Result<Change, Refusal> {
        let before = self.read()?;
        let (mark, text) = before.strip_prefix(MARK).map_or(("", &*before), |text| (MARK, text));
        let plain = text.replace("\r\n", "\n");
        let after = match edit(&plain).map_err(|cause| self.refusal(cause))? {
            after if after == plain => before.clone(),
            after if after.is_empty() => after,
            after if plain.len() < text.len() => mark.to_owned() + &after.replace('\n', "\r\n"),
            after => mark.to_owned() + &after,
        };
        let is_program = self.format.is_program()
            && self.format.hooks(&after).is_ok_and(|it| !it.contains(&None));
        Ok(Change { path: self.path.clone(), before, after, is_program })
    }

    fn read(&self) -> Result<String, Refusal> {
        if self.path.metadata().is_ok_and(|it| !it.is_file() || it.len() > MAX_BYTES) {
            return Err(self.refusal("it is no regular file of at most 64 MiB"));
        }
        match fs::read_to_string(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
            text => text.map_err(|cause| self.refusal(cause)),
        }
    }

    fn refusal(&self, cause: impl ToString) -> Refusal {
        Refusal { path: self.path.clone(), cause: cause.to_string() }
    }
}

impl Change {
    /// A change that creates a file.
    pub fn creating(path: PathBuf, text: String) -> Self {
        Self { path, before: String::new(), after: text, is_program: false }
    }

    /// Whether the file is as it should be already.
    pub fn is_idle(&self) -> bool {
        #[cfg(unix)]
        if self.is_program
            && self.path.metadata().is_ok_and(|it| it.permissions().mode() & 0o100 == 0)
        {
            return false;
        }
        self.before == self.after
    }

    /// Writes it in one step. A link, as into a repository of dotfiles, stays a link.
    pub fn apply(&self) -> Result<(), pitcrew_storage::Error> {
        let failed = |cause| pitcrew_storage::Error::Write { path: self.path.clone(), cause };
        if self.after.is_empty() && !self.path.is_symlink() {
            return fs::remove_file(&self.path).map_err(failed);
        }
        let emptied =
            if self.path.extension().is_some_and(|it| it == "json") { "{}\n" } else { "" };
        let text = if self.after.is_empty() { emptied } else { &self.after };
        write_atomic(&fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone()), text)?;
        #[cfg(unix)]
        if self.is_program {
            fs::set_permissions(&self.path, fs::Permissions::from_mode(0o755)).map_err(failed)?;
        }
        Ok(())
    }
}

/// Our words, and then the options of the `old` command line that they replace.
fn with_options<'a>(ours: &'a Value, old: impl Iterator<Item = &'a str>) -> Vec<String> {
    let ours = ours.as_array().into_iter().flatten().filter_map(Value::as_str);
    let old = Vec::from_iter(old);
    // What comes before our name belongs to a launcher.
    let own =
        old.rsplit(|word| word.contains(NAME) && !word.contains('/')).next().unwrap_or_default();
    ours.chain(own.iter().copied().skip_while(|word| !word.starts_with("--")))
        .map(str::to_owned)
        .collect()
}
