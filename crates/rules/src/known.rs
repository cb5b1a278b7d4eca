//! The files that AI editors keep rules in.

use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use ignore::WalkBuilder;
use pitcrew_agent_core::RepoPath;

/// When a kind of rules file applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activation {
    /// The file applies unless its front matter narrows it.
    On,
    /// The file applies only if its front matter names files, or says that it is always on.
    OptIn,
}

/// The known files and folders. Each may be at the top of the project or in any folder, which it
/// then covers.
const KNOWN: &[(&str, Activation)] = &[
    (".clinerules", Activation::On),
    (".clinerules/**/*.{md,txt}", Activation::On),
    (".cline/rules/**/*.{md,txt}", Activation::On),
    ("AGENTS.md", Activation::On),
    ("AGENTS.override.md", Activation::On),
    (".claude/CLAUDE.md", Activation::On),
    ("CLAUDE.md", Activation::On),
    ("CLAUDE.local.md", Activation::On),
    (".claude/rules/**/*.md", Activation::On),
    (".cursorrules", Activation::On),
    (".cursor/rules/**/*.mdc", Activation::OptIn),
    (".windsurfrules", Activation::On),
    (".{windsurf,devin}/rules/*.md", Activation::On),
    (".github/copilot-instructions.md", Activation::On),
    (".github/instructions/**/*.instructions.md", Activation::OptIn),
    ("GEMINI.md", Activation::On),
    (".gitpilotrules", Activation::On),
    (".gitpilot/rules/*.md", Activation::On),
];

const NOT_RULES: &[&str] = &[".clinerules/hooks/", ".clinerules/workflows/", ".clinerules/skills/"];

/// A rules file. They sort as they are read: the outer folder first, then as in the table.
#[derive(Clone, Debug)]
pub(crate) struct RulesFile {
    pub(crate) path: RepoPath,
    /// The folder it covers, with a closing `/`, or nothing for the whole project.
    pub(crate) folder: String,
    /// Its row in the table.
    pub(crate) kind: Option<usize>,
    pub(crate) activation: Activation,
}

impl RulesFile {
    /// `path` as the table knows it, or else as a file for the whole project.
    pub(crate) fn new(path: RepoPath) -> Self {
        static GLOBS: LazyLock<GlobSet> = LazyLock::new(|| {
            let glob = |(glob, _): &(&str, Activation)| {
                let glob = format!("**/{glob}");
                GlobBuilder::new(&glob).case_insensitive(true).literal_separator(true).build()
            };
            let globs: Result<Vec<_>, _> = KNOWN.iter().map(glob).collect();
            globs.and_then(GlobSet::new).expect("the table is tested")
        });
        let text = path.as_str();
        let kind = GLOBS.matches(text).into_iter().min();
        let Some(row) = kind.filter(|_| !NOT_RULES.iter().any(|folder| text.contains(folder)))
        else {
            return Self { path, folder: String::new(), kind: None, activation: Activation::On };
        };
        let (glob, activation) = KNOWN[row];
        let name_start = if glob.contains('/') { text.rfind("/.") } else { text.rfind('/') };
        let folder = name_start.map_or("", |slash| &text[..=slash]).to_owned();
        Self { path, folder, kind, activation }
    }
}

/// The known files among `listed`, and those at the top of `root` that git ignores.
pub(crate) fn discover(root: &Path, listed: &[RepoPath]) -> Vec<RulesFile> {
    let top = walk(root, "", 1);
    let folders = KNOWN.iter().filter_map(|(glob, _)| Some(glob.split_once("/*")?.0));
    let inside = folders.flat_map(|folder| walk(root, folder, MAX_DEPTH));
    let paths = listed.iter().cloned().chain(top).chain(inside);
    let mut files: Vec<_> = paths.map(RulesFile::new).filter(|file| file.kind.is_some()).collect();
    files.sort_by_cached_key(|file| {
        (file.folder.matches('/').count(), file.kind, file.path.clone())
    });
    files.dedup_by(|a, b| a.path == b.path);
    files.retain(|file| root.join(&file.path).is_file());
    files
}

pub(crate) const MAX_DEPTH: usize = 8;

/// The files in `folder`, by name.
pub(crate) fn walk(root: &Path, folder: &str, depth: usize) -> Vec<RepoPath> {
    let mut walk = WalkBuilder::new(root.join(folder));
    walk.standard_filters(false).max_depth(Some(depth)).sort_by_file_name(Ord::cmp);
    let files = walk.build().flatten().filter(|entry| entry.path().is_file());
    files.filter_map(|entry| RepoPath::new(entry.path().strip_prefix(root).ok()?)).collect()
}
