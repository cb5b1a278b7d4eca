use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// A repository at `<temp>/project` on `main`, with a home folder of its own beside it.
#[derive(Debug)]
pub struct Project {
    top: PathBuf,
    _folder: Option<TempDir>,
}

impl Project {
    /// A repository whose one commit holds `files`.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut project = Self::empty_in(folder.path());
        project._folder = Some(folder);
        project.commit(files);
        project
    }

    /// A repository with no commit in the empty `folder`, which the caller removes.
    pub fn empty_in(folder: &Path) -> Self {
        let project = Self { top: dunce::canonicalize(folder).unwrap(), _folder: None };
        fs::create_dir(project.path()).unwrap();
        fs::create_dir(project.beside("home")).unwrap();
        project.git(&["init", "--initial-branch=main"]);
        project.git(&["config", "user.name", "Test"]);
        project.git(&["config", "user.email", "test@example.com"]);
        // Git would go on writing files in the background, while a test reads or removes them.
        project.git(&["config", "maintenance.auto", "false"]);
        project
    }

    /// The same repository, pushed to a bare `origin` at `<temp>/origin.git`.
    pub fn with_origin(self) -> Self {
        self.add_origin();
        self
    }

    /// Pushes it there.
    pub fn add_origin(&self) {
        self.git(&["init", "--bare", "--initial-branch=main", "../origin.git"]);
        self.git(&["-C", "../origin.git", "config", "maintenance.auto", "false"]);
        self.git(&["remote", "add", "origin", self.beside("origin.git").to_str().unwrap()]);
        self.git(&["push", "--set-upstream", "origin", "main"]);
    }

    /// The checkout.
    pub fn path(&self) -> PathBuf {
        self.beside("project")
    }

    /// A sibling of the checkout.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.top.join(name)
    }

    /// Writes a file, by its path from the checkout.
    pub fn write(&self, name: &str, content: &str) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Reads a file, by its path from the checkout.
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Writes `files`, commits everything, and returns the commit.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(name, content)| self.write(name, content));
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=A change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs git in the checkout, and returns what it printed.
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.command("git").args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// A command in the checkout that sees nothing of the user's but where programs are.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let kept = ["PATH", "SYSTEMROOT"].map(|name| Some((name, env::var_os(name)?)));
        command.current_dir(self.path()).env_clear().envs(kept.into_iter().flatten());
        command.env("HOME", self.beside("home")).env("PITCREW_HOME", self.beside("home/pitcrew"));
        if cfg!(windows) {
            command.envs(
                ["USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name, self.beside("home"))),
            );
            command.env("TEMP", env::temp_dir());
        }
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// `text` with `<temp>` for the temporary folder.
    pub fn scrub(&self, text: &str) -> String {
        let top = self.top.to_str().unwrap();
        // JSON doubles the backslashes of a path on Windows.
        let text = text.replace(&top.replace('\\', r"\\"), "<temp>").replace(top, "<temp>");
        let slashed = |word: &str| match cfg!(windows) && word.contains("<temp>") {
            true => word.replace(r"\\", "/").replace('\\', "/"),
            false => word.to_owned(),
        };
        text.split_inclusive(char::is_whitespace).map(slashed).collect()
    }
}

/// Every file below `folder`, in order. Links are not followed.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    entries
        .flatten()
        .filter(|it| it.file_type().is_some_and(|it| it.is_file()))
        .map(|it| it.into_path())
        .collect()
}
