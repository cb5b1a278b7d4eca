//! A git folder that lasts for one command, so that hooks and installs can write to git.
//!
//! lint-staged stashes and stages, pre-commit locks the index, and Husky's install sets config. No
//! run may write the shared `.git`. So the command gets a folder in its `$TMPDIR` with a copy of the
//! index and the refs, which borrows the shared objects and config. Nothing is ever taken back from
//! it but a commit's message. All of this file runs confined.
//!
//! `GIT_DIR` cannot lead git there, since lint-staged removes that variable, and since it would
//! also mislead a git that works on some other repository. A `git` of ours goes first on the `PATH`
//! instead, and sets the variable for each call that is about the sandbox.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use pitcrew_ecosystems::quote;

use super::git_links::{self, GitLinks};
use super::helper::{self, HOOK_VARIABLES};
use crate::confine::config_value;
use crate::find_program;
use crate::worktrees::CRYPT_KEYS;

/// What a hook may read of the working tree's own git folder, besides the index.
const OWN_FILES: &[&str] =
    &["MERGE_HEAD", "MERGE_MODE", "CHERRY_PICK_HEAD", "info/sparse-checkout"];
/// What a hook may read of the shared git folder.
const SHARED_FILES: &[&str] = &["shallow", "info/exclude", "info/attributes"];
/// The files in which git hands a commit's message to a hook.
pub(super) const MESSAGE_FILES: &[&str] = &["COMMIT_EDITMSG", "MERGE_MSG"];

struct PrivateGit {
    temp: tempfile::TempDir,
    git_dir: PathBuf,
    real_git: PathBuf,
    /// The `PATH` that finds our `git` first.
    search_path: OsString,
}

impl PrivateGit {
    fn new() -> io::Result<Self> {
        let temp = tempfile::Builder::new().prefix("git-").tempdir()?;
        let git_dir = temp.path().join("repository");
        make_git_folder(&git_dir)?;
        let real_git = find_program("git").ok_or(io::ErrorKind::NotFound)?;
        let search_path = put_git_first(temp.path(), &real_git, &git_dir)?;
        Ok(Self { temp, git_dir, real_git, search_path })
    }

    fn command(&self, program: &OsStr) -> Command {
        let mut command = Command::new("sh");
        for name in HOOK_VARIABLES {
            command.env_remove(name);
        }
        // Like git, the shell runs a hook that has no `#!` line as a script.
        command.args(["-c", r#"exec "$0" "$@""#]).arg(program).env("PATH", &self.search_path);
        command
    }
}

/// Runs `program` with a private git folder for the working tree that this process stands in.
pub(super) fn run(program: &OsStr, arguments: &[OsString]) -> io::Result<i32> {
    let private = PrivateGit::new()?;
    private.command(program).args(arguments).status().map(helper::exit_code)
}

/// Like [`run`], for a git hook. The hook may edit the commit's message, and may not restage files.
pub(super) fn run_hook(program: &OsStr, arguments: &[OsString]) -> io::Result<i32> {
    let private = PrivateGit::new()?;
    let git_dir = &private.git_dir;
    let _links = GitLinks::new(&private.real_git, git_dir)?;

    // A hook may write a file beside the message, as `sed -i` does, so it gets a copy.
    let mut arguments = arguments.to_vec();
    let message = arguments.first().map(PathBuf::from).filter(|path| is_message_file(path));
    let message_copy = git_dir.join("COMMIT_EDITMSG");
    if let Some(message) = &message {
        fs::copy(message, &message_copy)?;
        arguments[0] = message_copy.clone().into();
    }

    let mut command = private.command(program);
    command.args(arguments).env(git_links::TARGET, private.temp.path().join("git"));
    let code = helper::exit_code(command.status()?);
    if let Some(message) = message {
        let edited = fs::read(message_copy)?;
        if fs::read(&message)? != edited {
            fs::write(message, edited)?;
        }
    }
    if code == 0 && Path::new(program).ends_with("pre-commit") && has_restaged(git_dir)? {
        let advice = "The pre-commit hook has changed files. `git add` them, and commit again.";
        writeln!(io::stderr(), "{advice}")?;
        return Ok(1);
    }
    Ok(code)
}

/// Acts as our `git`. It becomes the real one, and gives that the private folder if the call is
/// about the sandbox.
pub(super) fn redirect(git: &OsStr, words: &[OsString]) -> io::Result<i32> {
    let [top, git_dir, arguments @ ..] = words else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let mut command = Command::new(git);
    // `git` may be a link that a killed hook has left, and that would lead back here.
    command.env_remove(git_links::TARGET);
    if working_tree_of(arguments).is_some_and(|tree| tree == *top) {
        command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", top);
    }
    helper::become_command(command.args(arguments))
}

/// The working tree that git would find for `arguments`, unless they name or make a repository.
fn working_tree_of(arguments: &[OsString]) -> Option<PathBuf> {
    let mut folder = env::current_dir().ok()?;
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match &*word.to_string_lossy() {
            "-C" => folder.extend(words.next()),
            "-c" => _ = words.next(),
            "init" | "clone" | "--bare" => return None,
            option if option.starts_with("--git-dir") => return None,
            option if option.starts_with('-') => {}
            _ => break,
        }
    }
    if env::var_os("GIT_DIR").is_some() {
        return None;
    }
    let folder = folder.canonicalize().ok()?;
    folder.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

fn make_git_folder(git_dir: &Path) -> io::Result<()> {
    let places = ["--git-dir", "--git-common-dir", "--git-path", "index", "--show-object-format"];
    let answers = ask(git().args(["rev-parse", "--path-format=absolute"]).args(places))?;
    let [own_dir, shared_dir, index, hash] = answers.lines().collect::<Vec<_>>()[..] else {
        return Err(io::Error::other("git did not say where the repository is"));
    };
    for folder in ["objects/info", "refs", "info", "hooks"] {
        fs::create_dir_all(git_dir.join(folder))?;
    }
    fs::write(git_dir.join("objects/info/alternates"), format!("{shared_dir}/objects\n"))?;
    let shared_config = config_value(&format!("{shared_dir}/config"));
    let config = format!(
        "[include]\npath = {shared_config}\n[extensions]\nobjectFormat = {hash}\n\
         [core]\nrepositoryFormatVersion = 1\nbare = false\nfsmonitor = false\n[gc]\nauto = 0\n"
    );
    fs::write(git_dir.join("config"), config)?;

    let kinds = ["refs/heads", "refs/remotes", "refs/tags"];
    let refs = ask(git().args(["for-each-ref", "--format=%(objectname) %(refname)"]).args(kinds))?;
    fs::write(git_dir.join("packed-refs"), refs)?;
    let head = match ask(git().args(["symbolic-ref", "HEAD"])) {
        Ok(branch) => format!("ref: {branch}"),
        Err(_) => ask(git().args(["rev-parse", "HEAD"]))?,
    };
    fs::write(git_dir.join("HEAD"), head)?;

    copy_if_there(Path::new(index), &git_dir.join("index"))?;
    for (folder, names) in [(own_dir, OWN_FILES), (shared_dir, SHARED_FILES)] {
        for name in names {
            copy_if_there(&Path::new(folder).join(name), &git_dir.join(name))?;
        }
    }
    let keys = Path::new(shared_dir).join(CRYPT_KEYS);
    if keys.is_dir() {
        std::os::unix::fs::symlink(keys, git_dir.join(CRYPT_KEYS))?;
    }
    // With `core.splitIndex`, most of the index is in these.
    for entry in fs::read_dir(own_dir)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with("sharedindex.") {
            copy_if_there(&entry.path(), &git_dir.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Writes our `git` into `folder`, and gives the `PATH` that finds it first.
fn put_git_first(folder: &Path, real_git: &Path, git_dir: &Path) -> io::Result<OsString> {
    let [pitcrew, real_git, top, git_dir] =
        [env::current_exe()?, real_git.to_owned(), env::current_dir()?, git_dir.to_owned()]
            .map(|path| quote(&path.to_string_lossy()));
    let flag = helper::FLAG;
    let script = format!(
        "#!/bin/sh\nexec {pitcrew} {flag} redirect-git {real_git} {top} {git_dir} \"$@\"\n"
    );
    fs::write(folder.join("git"), script)?;
    fs::set_permissions(folder.join("git"), PermissionsExt::from_mode(0o700))?;

    let rest = env::var_os("PATH").unwrap_or_default();
    env::join_paths([folder.to_owned()].into_iter().chain(env::split_paths(&rest)))
        .map_err(io::Error::other)
}

/// Whether the private index no longer holds what the commit in hand is about to record.
fn has_restaged(git_dir: &Path) -> io::Result<bool> {
    let list = ["ls-files", "--stage"];
    let private = ask(git().args(list).env("GIT_DIR", git_dir).env_remove("GIT_INDEX_FILE"))?;
    Ok(private != ask(git().args(list))?)
}

fn is_message_file(path: &Path) -> bool {
    MESSAGE_FILES.iter().any(|name| path.ends_with(name)) && path.is_file()
}

/// Copies a file with its modification time. Git distrusts an entry that is as new as its index, so
/// a fresh time would change what git sees.
fn copy_if_there(from: &Path, to: &Path) -> io::Result<()> {
    let Ok(metadata) = from.metadata() else { return Ok(()) };
    let mut copy = fs::File::create(to)?;
    io::copy(&mut fs::File::open(from)?, &mut copy)?;
    copy.set_modified(metadata.modified()?)
}

pub(super) fn git() -> Command {
    Command::new("git")
}

pub(super) fn ask(git: &mut Command) -> io::Result<String> {
    let output = git.stdin(Stdio::null()).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
