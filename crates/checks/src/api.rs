//! A refactoring leaves what other code can use as it was.

use std::collections::BTreeSet;

use pitcrew_agent_core::{FileChange, Finding, RepoPath};
use pitcrew_distiller::{ApiItem, Language, public_api};

use crate::Check;

/// Where a declaration belongs to its folder's package, whichever file has it.
const BY_FOLDER: &[&str] = &["cs", "go", "java", "kt", "swift"];
/// Of each kind in one file.
const MAX_NAMED: usize = 10;

/// Public declarations that are gone from any source file, or new in one that is being refactored.
#[derive(Debug)]
pub struct Api<'a> {
    refactored: &'a [String],
}

struct Shift<'a> {
    file: &'a FileChange,
    before: BTreeSet<ApiItem>,
    after: BTreeSet<ApiItem>,
}

impl<'a> Api<'a> {
    /// Other files than the `refactored` ones may gain declarations, as a helper that is moved out must.
    pub fn new(refactored: &'a [String]) -> Self {
        Self { refactored }
    }

    /// The public API of the file at `path`, an item to a line. A test, or a file in no known language, has none.
    pub fn of(path: &RepoPath, text: &str) -> Vec<String> {
        items(path, text).into_iter().flatten().map(|item| item.to_string()).collect()
    }
}

impl Check for Api<'_> {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let remedy = "Keep it as it was; what has moved can be exported from here again. If the ticket asks for this, ask the user to waive it.";
        let finding = |file: &FileChange, message: String| {
            Finding::new("api-changed", message, remedy).at(&file.path, None)
        };
        let (mut shifts, mut findings) = (Vec::new(), Vec::new());
        for file in change {
            let old_path = file.moved_from.as_ref().unwrap_or(&file.path);
            match items(old_path, file.old_text()).zip(items(&file.path, file.new_text())) {
                Some((before, after)) => shifts.push(Shift { file, before, after }),
                None => findings.push(finding(
                    file,
                    "The file is too large or deep for its public API to be compared.".to_owned(),
                )),
            }
        }
        for shift in &shifts {
            let (moved, gone): (Vec<_>, Vec<_>) =
                shift.lost().partition(|item| shift.has_handed_on(item, &shifts));
            let is_new = |item: &&ApiItem| match is_export(item) {
                true => moved.is_empty(),
                false => !shifts.iter().any(|other| other.lost().any(|it| it == *item)),
            };
            let is_kept_as_is =
                self.refactored.iter().any(|path| shift.file.paths().any(|it| it.as_str() == path));
            let changed = gone
                .iter()
                .take(MAX_NAMED)
                .map(|item| format!("The public `{item}` is changed or gone."));
            let is_successor = |item: &&ApiItem| {
                gone.iter().any(|old| (&old.parents, &old.name) == (&item.parents, &item.name))
            };
            let new =
                shift.gained().filter(|item| is_kept_as_is && is_new(item) && !is_successor(item));
            let new = new.take(MAX_NAMED).map(|item| format!("`{item}` is newly public."));
            findings.extend(changed.chain(new).map(|message| finding(shift.file, message)));
        }
        findings
    }
}

impl Shift<'_> {
    fn lost(&self) -> impl Iterator<Item = &ApiItem> {
        self.before.difference(&self.after)
    }

    fn gained(&self) -> impl Iterator<Item = &ApiItem> {
        self.after.difference(&self.before)
    }

    /// Whether `item` is in another file now, where its users still find it.
    fn has_handed_on(&self, item: &ApiItem, all: &[Self]) -> bool {
        let has_word = |text: &str, word: &str| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word)
        };
        // A list of exports may be split, or point somewhere else.
        if is_export(item) {
            let list = item.signature.split(['\'', '"']).next().unwrap_or_default();
            let list = list.rsplit_once("::").map_or(list, |(_, names)| names);
            let mut names =
                list.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
            return names.all(|name| self.after.iter().any(|it| has_word(&it.signature, name)))
                && self.gained().next().is_some();
        }
        let outermost = item.parents.first().unwrap_or(&item.name);
        let is_exported = self.file.added().any(|(_, line)| {
            let passes_on =
                ["export", "pub use", "from "].iter().any(|it| line.trim_start().starts_with(it));
            passes_on && (line.contains('*') || has_word(line, outermost))
                || line.trim().trim_end_matches(',') == outermost
        });
        let is_method = outermost.starts_with("impl") || item.signature.starts_with("impl");
        all.iter().filter(|other| other.gained().any(|it| it == item)).any(|other| {
            let is_same_package = BY_FOLDER.contains(&self.file.path.extension())
                && other.file.path.folder() == self.file.path.folder();
            is_exported || is_method || is_same_package
        })
    }
}

fn is_export(item: &ApiItem) -> bool {
    item.name.is_empty() && !item.signature.starts_with("impl") && item.parents.is_empty()
}

/// `None` for a file that is past the distiller's limits.
fn items(path: &RepoPath, text: &str) -> Option<BTreeSet<ApiItem>> {
    match Language::from_path(path.as_ref()).filter(|_| !path.is_test_code() && !text.is_empty()) {
        Some(language) => public_api(language, text).ok().map(|api| api.items),
        None => Some(BTreeSet::new()),
    }
}
