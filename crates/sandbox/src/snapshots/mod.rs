//! A working tree's whole content as a git tree, made without touching its index or its branch.

mod changes;
mod index;

use std::fs;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use pitcrew_agent_core::RepoPath;

use self::index::Index;
use crate::{Error, Git, Sandbox, Tree};

/// What tools leave behind in a project that has no `.gitignore` yet, and the loop's own store.
const LITTER: &str = "\n/.mb/\n/.matrix/\n/.mcp-plan-*.md\n/target/\nnode_modules/\n.venv/\n__pycache__/\n*.egg-info/\n.pytest_cache/\n.ruff_cache/\n.mypy_cache/\n.DS_Store\n";
/// Ignored, and needed by tests all the same.
const LENT: &[&str] = &["node_modules", ".venv", "venv", ".env"];

/// The snapshots of one [`Tree`]. Each is known by its tree's hash.
pub struct Snapshots {
    git: Git,
    tree: Tree,
    repository: gix::Repository,
}

impl Snapshots {
    /// For `tree`, which belongs to the gateway's repository.
    pub fn new(git: Git, tree: Tree) -> Result<Self, Error> {
        Ok(Self { repository: gix::open(&tree.git_dir).map_err(Error::unreadable)?, git, tree })
    }

    /// The working tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// All that git sees now: tracked or not, staged or not, but not ignored.
    pub fn take(&self) -> Result<String, Error> {
        let index = Index::copy(self)?;
        let excludes = index.beside("excludes");
        let configured =
            self.repository.config_snapshot().string("core.excludesFile").map(|it| it.to_string());
        let home = std::env::home_dir().unwrap_or_default();
        let usual = std::env::var_os("XDG_CONFIG_HOME")
            .map_or_else(|| home.join(".config"), PathBuf::from)
            .join("git/ignore");
        let users = configured.map_or(usual, |path| home.join(path.trim_start_matches("~/")));
        fs::write(&excludes, [&fs::read(users).unwrap_or_default(), LITTER.as_bytes()].concat())
            .map_err(Error::Run)?;

        let config = [
            &*format!("core.excludesFile={}", excludes.display()),
            "core.safecrlf=false",
            "core.looseCompression=1",
        ];
        index.run_with(&self.tree, &config, &["add", "--all"], "")?;
        index.write_tree()
    }

    /// `snapshot` with each of these files replaced, or with none removed.
    pub fn edited(
        &self,
        snapshot: &str,
        files: &[(RepoPath, Option<String>)],
    ) -> Result<String, Error> {
        let index = Index::of(self, snapshot)?;
        let mut entries = String::new();
        for (path, text) in files {
            let blob = text
                .as_ref()
                .map(|text| self.git.feed(&self.tree, &["hash-object", "-w", "--stdin"], text))
                .transpose()?;
            let none = self.repository.object_hash().null().to_string();
            let (mode, id) = blob.as_ref().map_or(("0", none.as_str()), |id| ("100644", id.trim()));
            entries += &format!("{mode} {id}\t{path}\0");
        }
        index.run(&["update-index", "-z", "--index-info"], &entries)?;
        index.write_tree()
    }

    /// The content of `HEAD`, if there is a commit.
    pub fn head(&self) -> Option<String> {
        Some(self.repository.head_tree_id().ok()?.to_string())
    }

    /// The content at which the sandbox's branch left its base.
    pub fn fork(&self, sandbox: &Sandbox) -> Result<String, Error> {
        let at = |base: &str| {
            let base =
                self.repository.rev_parse_single(format!("{base}^{{commit}}").as_str()).ok()?;
            let fork = self.repository.merge_base(base, self.repository.head_id().ok()?).ok()??;
            Some(self.repository.find_commit(fork).ok()?.tree_id().ok()?.to_string())
        };
        at(&sandbox.base)
            .or_else(|| at(&sandbox.base_commit))
            .ok_or_else(|| Error::UnknownBase(sandbox.base.clone()))
    }

    /// Keeps `snapshot` from being collected as garbage, in place of the last one kept.
    pub fn keep(&self, snapshot: &str) -> Result<(), Error> {
        let worktree = self
            .tree
            .git_dir
            .strip_prefix(&self.git.repo.common_dir)
            .ok()
            .and_then(Path::file_name);
        let name = format!(
            "refs/pitcrew/baseline{}",
            worktree.map(|it| format!("-{}", it.display())).unwrap_or_default()
        );
        self.git.run(&self.tree, &["update-ref", &name, snapshot]).map(drop)
    }

    /// The files of `snapshot`, in order.
    pub fn files(&self, snapshot: &str) -> Result<Vec<RepoPath>, Error> {
        let listed = self.git.run(&self.tree, &["ls-tree", "-r", "-z", "--name-only", snapshot])?;
        Ok(crate::tree::paths(&listed).into_iter().collect())
    }

    /// The text of a file in `snapshot`.
    pub fn read(&self, snapshot: &str, path: &str) -> Option<String> {
        let tree = self.repository.find_tree(ObjectId::from_hex(snapshot.as_bytes()).ok()?).ok()?;
        self.text(tree.lookup_entry_by_path(path).ok()??.object_id())
    }

    /// Writes the patch from one snapshot to another into `file`.
    pub fn write_patch(&self, from: &str, to: &str, file: &Path) -> Result<(), Error> {
        fs::create_dir_all(file.parent().unwrap_or(file)).map_err(Error::Run)?;
        let output = format!("--output={}", file.display());
        self.git
            .run(
                &self.tree,
                &[
                    "diff-tree",
                    "-r",
                    "--binary",
                    "-M",
                    &output,
                    from,
                    to,
                    "--",
                    ":!.mb",
                    ":!.matrix",
                ],
            )
            .map(drop)
    }

    /// Makes the real index hold exactly `snapshot`.
    pub fn stage(&self, snapshot: &str) -> Result<(), Error> {
        self.git.run(&self.tree, &["read-tree", "--reset", snapshot]).map(drop)
    }

    /// Makes `folder` hold `snapshot`, as a place to run tests in that is not the user's. What is
    /// unchanged since the last time is left alone, so that builds there are incremental.
    pub fn mirror(&self, snapshot: &str, folder: &Path) -> Result<Sandbox, Error> {
        fs::create_dir_all(folder).map_err(Error::Run)?;
        let mirror = Tree { path: folder.to_owned(), git_dir: self.tree.git_dir.clone() };
        let index = Index::kept(self, folder.with_added_extension("index"));
        index.run_with(
            &mirror,
            &["core.sparseCheckout=false"],
            &["read-tree", "--reset", "-u", snapshot],
            "",
        )?;
        index.run_with(&mirror, &[], &["clean", "-ffdq", "-e", "/target/"], "")?;

        let files = self.files(snapshot)?;
        let packages = files.iter().filter_map(|file| file.as_str().strip_suffix("/package.json"));
        for lent in packages
            .chain([""])
            .flat_map(|package| LENT.iter().map(move |name| Path::new(package).join(name)))
        {
            #[cfg(unix)]
            if self.tree.path.join(&lent).exists() {
                // It may be there from the last time.
                let _ = std::os::unix::fs::symlink(self.tree.path.join(&lent), folder.join(&lent));
            }
        }
        let (branch, base, base_commit) = Default::default();
        let mirror = Sandbox {
            path: mirror.path,
            git_dir: mirror.git_dir,
            checkout: self.tree.path.clone(),
            branch,
            base,
            base_commit,
        };
        crate::run::relink(&mirror)?;
        Ok(mirror)
    }
}
