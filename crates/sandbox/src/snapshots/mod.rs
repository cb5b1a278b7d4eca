//! Snapshots: the whole content of a working tree as a git tree, made without touching its index or
//! its branch.
//!
//! A verdict has to name exactly what it judged, whether or not that is staged or committed. The id
//! of a git tree does that, and git can compare two trees, search one and check one out.
//!
//! 1. The real index is copied to a temporary file. The user's staging area is then never
//!    disturbed, and git still knows which files are unchanged, so it does not read them again.
//! 2. In the copy, the marks `assume-unchanged` and `skip-worktree` are cleared, since either could
//!    hide an edit. Only a file that a sparse checkout leaves out keeps its mark.
//! 3. `git add --all` brings the copy up to date. The `git` program does this, so that the user's
//!    filters and ignore rules hold. pitcrew's own files and the usual caches of tools are ignored
//!    too.
//! 4. If that is slow, the working tree is searched for a huge file. Git would take minutes to
//!    store one, so the snapshot is refused instead.
//! 5. The tree is written from the copy's entries, and its id is the snapshot.

mod changes;
mod credentials;
mod edit;
mod index;
mod local_files;
mod mirror;
mod span;
mod submodules;
mod work;

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gix::ObjectId;
use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::tools;

pub use self::edit::Edit;
use self::index::Index;
pub(crate) use self::index::MARKS;
pub use self::local_files::LocalEntry;
pub use self::mirror::{Builds, Mirror};
pub use self::span::BranchSpan;
pub use self::submodules::SubmoduleMove;
pub(crate) use self::work::Work;
use crate::base::Position;
use crate::operation::Operation;
use crate::refs::{Refs, store};
use crate::{Error, Git, Layout, Sandbox, Tree};

/// The loop's store and the plans, which are no part of a change.
const OWN_FILES: &[&str] = &["/.mb/", "/.matrix/", "/.mcp-plan-*.md"];
const MAX_FILE_BYTES: u64 = 16 << 20;
const HUGE_FILE_BYTES: u64 = 1 << 30;
const SLOW: Duration = Duration::from_millis(300);
const MAX_COMMITS: usize = 100;

/// The snapshots of one [`Tree`]. Each is known by the id of its git tree.
#[derive(Clone)]
pub struct Snapshots {
    pub(crate) git: Git,
    tree: Tree,
    repository: gix::Repository,
}

impl Snapshots {
    /// The snapshots of `tree`, which must belong to the repository of `git`.
    pub fn new(git: Git, tree: Tree) -> Result<Self, Error> {
        Ok(Self { repository: git.open(&tree)?, git, tree })
    }

    /// The working tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Takes a snapshot of every file that git does not ignore, whether or not it is tracked or
    /// staged.
    pub fn take(&self) -> Result<String, Error> {
        Ok(self.take_with_index()?.0)
    }

    fn take_with_index(&self) -> Result<(String, Index<'_>), Error> {
        let index = Index::copy(self)?;
        let config = [
            &*self.excludes(&index)?,
            "core.safecrlf=false",
            "core.looseCompression=0",
            "core.splitIndex=false",
        ];
        // Looking for a huge file takes time too, so that is done only once git has become slow.
        let started = Instant::now();
        let huge = OnceCell::new();
        let must_stop =
            || started.elapsed() > SLOW && huge.get_or_init(|| self.huge_file(config[0])).is_some();
        let added = index.add_all(&config, &must_stop);
        if let Some(Some(path)) = huge.into_inner() {
            return Err(Error::HugeFile { path, mebibytes: HUGE_FILE_BYTES >> 20 });
        }
        Ok((added.and_then(|()| index.write_tree())?, index))
    }

    /// A huge file that is new or changed, and that Git LFS does not take.
    fn huge_file(&self, excludes: &str) -> Option<PathBuf> {
        let list = [
            "ls-files",
            "-z",
            "--modified",
            "--others",
            "--exclude-standard",
            "--",
            ":(exclude,attr:filter=lfs)",
        ];
        let listed = Index::copy(self)
            .and_then(|index| index.run_with(&self.tree, &[excludes], &list, ""))
            .ok()?;
        let mut files = listed.split_terminator('\0').map(|path| self.tree.path.join(path));
        files.find(|file| file.symlink_metadata().is_ok_and(|it| it.len() > HUGE_FILE_BYTES))
    }

    /// The commit that is checked out.
    pub fn commit(&self) -> Option<String> {
        Some(store::commit(&self.repository, "HEAD")?.to_string())
    }

    /// The snapshot of the commit that is checked out.
    pub fn head(&self) -> Option<String> {
        self.refs().tree_of(store::commit(&self.repository, "HEAD")?).ok()
    }

    /// The name of what has stopped halfway in the working tree, such as `merge`, if anything has.
    /// The files then hold two branches' work, and not a single change.
    #[doc(hidden)]
    pub fn interrupted(&self, sandbox: Option<&Sandbox>) -> Result<Option<&'static str>, Error> {
        if let Some(operation) = Operation::in_progress(&self.repository) {
            return Ok(Some(operation.subcommand()));
        }
        let Some(sandbox) = sandbox else { return Ok(None) };
        // The caller may have read its record before a sync that has changed the base since.
        let mut records = self.git.repo.registry().load()?.sandboxes.into_values();
        let now = records.find(|it| it.git_dir == sandbox.git_dir);
        Ok(now.is_some_and(|it| it.sync.is_some() || it.base != sandbox.base).then_some("sync"))
    }

    /// The snapshot at which the sandbox's branch left its base.
    pub fn fork(&self, sandbox: &Sandbox) -> Result<String, Error> {
        let refs = self.refs();
        Position::of(&refs, sandbox)?.start(&refs, &self.git, sandbox)
    }

    /// The commit at which the sandbox's branch left its base.
    #[doc(hidden)]
    pub fn fork_commit(&self, sandbox: &Sandbox) -> Result<String, Error> {
        Ok(Position::of(&self.refs(), sandbox)?.fork.to_string())
    }

    /// The snapshot of the newest commit of the base branch that the working tree has. No ticket has
    /// a part in it, even if this one is stacked on another.
    #[doc(hidden)]
    pub fn newest_of_base(&self, layout: &Layout) -> Result<Option<String>, Error> {
        let refs = self.refs();
        let base = Refs::read(&self.git.repo)?.base(layout.base.as_deref()).ok();
        let ends = base.zip(store::commit(&self.repository, "HEAD"));
        let fork = ends.and_then(|(base, head)| refs.merge_base(base.commit, head));
        fork.map(|commit| refs.tree_of(commit)).transpose()
    }

    /// The snapshot at which the commit `head` left `base`, and the snapshot of `head`.
    pub fn span(&self, base: &str, head: &str) -> Result<[String; 2], Error> {
        let refs = self.refs();
        let [from, to] = [base, head].map(|name| store::commit(&self.repository, name));
        let ends = from.zip(to).and_then(|(from, to)| Some((refs.merge_base(from, to)?, to)));
        let (fork, to) = ends.ok_or_else(|| Error::UnknownCommit(head.to_owned()))?;
        Ok([refs.tree_of(fork)?, refs.tree_of(to)?])
    }

    /// The newest commits that only the sandbox's branch has, merges aside. Each is given as its
    /// id, the snapshot before it and the snapshot after it.
    pub fn commits(&self, sandbox: &Sandbox) -> Result<Vec<[String; 3]>, Error> {
        let refs = self.refs();
        let position = Position::of(&refs, sandbox)?;
        self.commits_after(position.head, position.foreign_commits(&refs, sandbox))
    }

    fn commits_after(
        &self,
        head: ObjectId,
        foreign: Vec<ObjectId>,
    ) -> Result<Vec<[String; 3]>, Error> {
        let refs = self.refs();
        let walk = self.repository.rev_walk([head]).with_hidden(foreign);
        let tree = |commit: ObjectId| refs.tree_of(commit).ok();
        let commits = walk.all().map_err(Error::unreadable)?.flatten().filter_map(|commit| {
            match commit.parent_ids[..] {
                [parent] => Some([commit.id.to_string(), tree(parent)?, tree(commit.id)?]),
                _ => None,
            }
        });
        Ok(commits.take(MAX_COMMITS).collect())
    }

    /// Keeps `snapshot` from being collected as garbage, in place of the last one kept.
    pub fn keep(&self, snapshot: &str) -> Result<(), Error> {
        let worktree = self
            .tree
            .git_dir
            .strip_prefix(&self.git.repo.common_dir)
            .ok()
            .and_then(Path::file_name);
        let suffix = worktree.map(|name| format!("-{}", name.display())).unwrap_or_default();
        let name = format!("refs/pitcrew/baseline{suffix}");
        self.git.run(&self.tree, &["update-ref", &name, snapshot]).map(drop)
    }

    /// The files of `snapshot`, in order.
    pub fn files(&self, snapshot: &str) -> Result<Vec<RepoPath>, Error> {
        let entries =
            self.open(snapshot)?.traverse().breadthfirst.files().map_err(Error::unreadable)?;
        let files = entries.iter().filter(|entry| !entry.mode.is_tree());
        let mut files: Vec<_> =
            files.filter_map(|entry| RepoPath::new(entry.filepath.to_string())).collect();
        files.sort();
        Ok(files)
    }

    /// The text files of `snapshot` that hold `word`, in any letter case.
    pub fn search(&self, snapshot: &str, word: &str) -> Result<Vec<RepoPath>, Error> {
        let listed =
            self.git.run(&self.tree, &["grep", "-zlIiF", "--no-color", "-e", word, snapshot])?;
        Ok(listed.split('\0').filter_map(|name| RepoPath::new(name.split_once(':')?.1)).collect())
    }

    /// The ignored files and folders in `places`, or anywhere, each with the file and line that
    /// ignore it.
    pub fn ignored(&self, places: &[&str]) -> Result<Vec<(RepoPath, String, usize)>, Error> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
        let depth = if places.is_empty() { "--directory" } else { "--" };
        let listed = self.git.run(&self.tree, &[&list[..], &[depth], places].concat())?;
        let reasons = self.git.feed(&self.tree, &["check-ignore", "-zv", "--stdin"], &listed)?;
        let fields: Vec<&str> = reasons.split('\0').collect();
        let entry = |&[source, line, _, path]: &[&str; 4]| {
            Some((RepoPath::new(path)?, source.to_owned(), line.parse().ok()?))
        };
        Ok(fields.as_chunks().0.iter().filter_map(entry).collect())
    }

    /// The content of a file in `snapshot`.
    pub fn bytes(&self, snapshot: &str, path: &str) -> Option<Vec<u8>> {
        blob(
            &self.repository,
            self.open(snapshot).ok()?.lookup_entry_by_path(path).ok()??.object_id(),
        )
    }

    /// The content of a file in `snapshot`, as text.
    pub fn read(&self, snapshot: &str, path: &str) -> Option<String> {
        self.bytes(snapshot, path).map(text)
    }

    /// Writes the patch from one snapshot to another into `file`.
    pub fn write_patch(&self, from: &str, to: &str, file: &Path) -> Result<(), Error> {
        fs::create_dir_all(file.parent().unwrap_or(file)).map_err(Error::Run)?;
        let output = format!("--output={}", file.display());
        self.git
            .run(&self.tree, &["diff-tree", "-r", "--binary", "-M", &output, from, to])
            .map(drop)
    }

    /// Makes the real index hold exactly `snapshot`.
    pub fn stage(&self, snapshot: &str) -> Result<(), Error> {
        self.git.run(&self.tree, &["read-tree", "--reset", snapshot]).map(drop)
    }

    /// Writes these files of `snapshot` into the working tree, which must not have them at present.
    pub fn restore<'a>(
        &self,
        snapshot: &str,
        files: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<(), Error> {
        let list: String = files.map(|file| format!("{file}\0")).collect();
        Index::of(self, snapshot)?.run(&["checkout-index", "-z", "--stdin"], &list).map(drop)
    }

    /// The git setting that ignores pitcrew's own files and the caches of tools, as well as all
    /// that the user's global list ignores.
    fn excludes(&self, index: &Index<'_>) -> Result<String, Error> {
        let configured = self.repository.config_snapshot().string("core.excludesFile");
        let home = std::env::home_dir().unwrap_or_default();
        let config =
            std::env::var_os("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
        let users = configured.map_or_else(
            || config.join("git/ignore"),
            |path| home.join(path.to_string().trim_start_matches("~/")),
        );

        let file = index.beside("excludes");
        let mut patterns = fs::read(users).unwrap_or_default();
        for pattern in OWN_FILES.iter().chain(tools::all(|tools| tools.litter)) {
            patterns.extend(format!("\n{pattern}\n").bytes());
        }
        fs::write(&file, patterns).map_err(Error::Run)?;
        Ok(format!("core.excludesFile={}", file.display()))
    }

    pub(crate) fn refs(&self) -> Refs {
        Refs::of(self.repository.clone())
    }

    pub(crate) fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        blob(&self.repository, id)
    }

    fn open(&self, snapshot: &str) -> Result<gix::Tree<'_>, Error> {
        let id = ObjectId::from_hex(snapshot.as_bytes()).map_err(Error::unreadable)?;
        self.repository.find_tree(id).map_err(|_| Error::NoSnapshot(snapshot.to_owned()))
    }
}

fn blob(repository: &gix::Repository, id: ObjectId) -> Option<Vec<u8>> {
    repository.find_header(id).ok().filter(|header| header.size() <= MAX_FILE_BYTES)?;
    Some(repository.find_blob(id).ok()?.take_data())
}

fn text(content: Vec<u8>) -> String {
    encoding_rs::UTF_8.decode(&content).0.into_owned()
}
