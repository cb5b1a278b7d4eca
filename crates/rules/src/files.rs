//! Finds and reads a project's rules files, with the files that they import.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, block, secret};
use pitcrew_storage::{Error as StorageError, Root};

use crate::condition::{self, Condition};
use crate::known::{self, Activation, RulesFile};
use crate::{Error, RuleSet, RuleSource, imports};

const MAX_FILE_BYTES: u64 = 512 << 10;
const MAX_IMPORT_DEPTH: usize = 5;
const MAX_APPLIED: usize = 500;

/// Which files to follow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Selection {
    /// Every file that an editor is known to keep rules in.
    Known,
    /// These files, folders and globs.
    Named {
        /// The names, from the top of the project.
        names: Vec<String>,
        /// Who named them, for a person.
        origin: String,
    },
}

/// The rules files of a project. Their text is read afresh for each [`RuleSet`].
#[derive(Debug)]
pub struct RuleFiles {
    root: Root,
    /// The chosen files. One that applies whatever its front matter says comes with the reason for
    /// that.
    chosen: Vec<(RulesFile, Option<String>)>,
    left_out: Vec<(RepoPath, String)>,
}

impl RuleFiles {
    /// Finds the files of `selection`. `listed` is every file of the project that git does not ignore.
    pub fn find(root: Root, listed: &[RepoPath], selection: &Selection) -> Result<Self, Error> {
        let known = known::discover(root.path(), listed);
        let mut files = Self { root, chosen: Vec::new(), left_out: Vec::new() };
        let Selection::Named { names, origin } = selection else {
            files.choose_known(&known);
            return Ok(files);
        };
        for name in names {
            files.choose_named(name, origin, listed, &known)?;
        }
        let chosen: HashSet<_> = files.chosen.iter().map(|(file, _)| &file.path).collect();
        let rest = known.into_iter().filter(|file| !chosen.contains(&file.path));
        files.left_out = rest.map(|file| (file.path, format!("{origin} leaves it out"))).collect();
        Ok(files)
    }

    fn choose_known(&mut self, known: &[RulesFile]) {
        let is = |file: &RulesFile, name: &str| file.path.file_name().eq_ignore_ascii_case(name);
        let overrides: Vec<_> =
            known.iter().filter(|file| is(file, "AGENTS.override.md")).collect();
        for file in known {
            match overrides.iter().find(|it| is(file, "AGENTS.md") && it.folder == file.folder) {
                Some(it) => {
                    self.left_out.push((file.path.clone(), format!("{} replaces it", it.path)))
                }
                None => self.chosen.push((file.clone(), None)),
            }
        }
    }

    fn choose_named(
        &mut self,
        name: &str,
        origin: &str,
        listed: &[RepoPath],
        known: &[RulesFile],
    ) -> Result<(), Error> {
        let before = self.chosen.len();
        let scoped = |path| (RulesFile::new(path), None);
        match self.root.resolve(name.replace('\\', "/")) {
            Ok(real) if self.root.path().join(&real).is_dir() => {
                let paths =
                    known::walk(self.root.path(), &real.to_string_lossy(), known::MAX_DEPTH);
                self.chosen.extend(paths.into_iter().filter(is_prose).map(scoped));
                return Ok(());
            }
            Ok(real) => {
                let named = RepoPath::new(name).or_else(|| RepoPath::new(real)).map(RulesFile::new);
                if let Some(named) = named {
                    // Following AGENTS.md means following the ones in folders below it too.
                    let nested = known.iter().filter(|file| {
                        file.path.as_str().strip_prefix(&file.folder) == Some(named.path.as_str())
                    });
                    self.chosen.push((named.clone(), Some(format!("{origin} names it"))));
                    self.chosen.extend(nested.map(|file| (file.clone(), None)));
                }
            }
            Err(error) if error.is_not_found() && RepoPath::new(name).is_some() => {
                let glob = condition::matcher(name);
                let paths =
                    listed.iter().filter(|path| glob.iter().any(|glob| glob.is_match(path)));
                self.chosen.extend(paths.cloned().map(scoped));
            }
            Err(error @ StorageError::Read { .. }) if !error.is_not_found() => Err(error)?,
            Err(_) => Err(Error::Outside { origin: origin.into(), name: name.into() })?,
        }
        if self.chosen.len() == before {
            return Err(Error::Missing { origin: origin.into(), name: name.into() });
        }
        Ok(())
    }

    fn read(&self, path: &Path) -> Result<String, String> {
        let real = self.root.resolve(path).map_err(|error| error.to_string())?;
        if secret::is_credentials_file(&real) {
            return Err(format!("{} may hold credentials, so it was not read", path.display()));
        }
        let text = self.root.read_text(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
        Ok(String::from_utf8_lossy(&block::split(text.as_bytes()).1).into_owned())
    }

    /// Applies `body` and then whatever it imports, each file once.
    fn apply(
        &self,
        path: &Path,
        why: String,
        body: &str,
        depth: usize,
        reading: &mut ReadState<'_>,
    ) {
        let source = RepoPath::new(path).map_or_else(String::new, |path| path.to_string());
        reading.done.insert(path.to_owned());
        if reading.done.len() > MAX_APPLIED {
            return reading.set.pass_over(
                &source,
                format!("{MAX_APPLIED} files apply already"),
                true,
            );
        }
        reading.set.apply(&source, why, body);
        for name in imports::find(body) {
            let imported = match self.locate(name, path) {
                Ok(Some(imported)) if !reading.done.contains(&imported) => imported,
                Ok(_) => continue,
                Err(why) => {
                    reading.set.warnings.push(format!("{source} imports @{name}, which {why}"));
                    continue;
                }
            };
            let text = match depth {
                MAX_IMPORT_DEPTH => Err(format!("@{name} is more than {depth} imports deep")),
                _ => self.read(&imported),
            };
            match text {
                Ok(text) => {
                    let (_, body) = condition::read(&text, Activation::On);
                    self.apply(&imported, format!("{source} imports it"), body, depth + 1, reading);
                }
                Err(why) => reading.set.warnings.push(format!("{source}: {why}")),
            }
        }
    }

    /// The file that `@name` means, beside the importer or else at the top. Most words with an `@`
    /// are people and packages, and mean none.
    fn locate(&self, name: &str, importer: &Path) -> Result<Option<PathBuf>, &'static str> {
        const OUTSIDE: &str = "is outside the project and was not read";
        if name.starts_with('~') {
            return Err(OUTSIDE);
        }
        let beside = self.root.resolve(importer.with_file_name(name));
        match beside.or_else(|error| self.root.resolve(name).map_err(|_| error)) {
            Ok(path) => Ok(self.root.path().join(&path).is_file().then_some(path)),
            Err(StorageError::Outside { .. }) => Err(OUTSIDE),
            Err(_) if name.ends_with(".md") => Err("is not there"),
            Err(_) => Ok(None),
        }
    }
}

struct ReadState<'a> {
    set: &'a mut RuleSet,
    done: HashSet<PathBuf>,
}

impl RuleSource for RuleFiles {
    fn contribute(&self, paths: &[RepoPath], set: &mut RuleSet) -> Result<(), Error> {
        let mut reading = ReadState { set, done: HashSet::new() };
        let mut others: Vec<_> =
            self.left_out.iter().map(|(path, why)| (path, why.clone(), false)).collect();
        for (file, named) in &self.chosen {
            let path: &Path = file.path.as_ref();
            if reading.done.contains(path) {
                continue;
            }
            let text = match self.read(path) {
                Ok(text) => text,
                Err(why) => {
                    reading
                        .set
                        .warnings
                        .push(format!("the rules in {} are left out: {why}", file.path));
                    continue;
                }
            };
            let (condition, body) = condition::read(&text, file.activation);
            match named.clone().map_or_else(|| condition.judge(file, paths), Ok) {
                Ok(why) => self.apply(path, why, body, 0, &mut reading),
                Err(why) => others.push((&file.path, why, !matches!(condition, Condition::Manual))),
            }
        }
        for (path, why, conditional) in others {
            if reading.done.insert(path.as_str().into()) {
                reading.set.pass_over(path.as_str(), why, conditional);
            }
        }
        Ok(())
    }
}

fn is_prose(path: &RepoPath) -> bool {
    let name = path.file_name().to_lowercase();
    [".md", ".mdc", ".markdown", ".txt"].iter().any(|extension| name.ends_with(extension))
}
