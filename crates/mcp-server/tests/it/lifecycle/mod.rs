//! A ticket's whole life in git, from the command line.

mod cleaning;
mod files;
mod publishing;
mod repositories;
mod stacking;
mod syncing;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use pitcrew_testkit::Project;
use pitcrew_testkit::services::GitHub;
use serde_json::Value;

use crate::{assert_has, pitcrew, show};

const KEY: &str = "SHOP-1";
/// Each `tests/*.case` has a test's name, a file, and a pattern that the file must hold.
pub(crate) const RUNNER: &str = r#"status=0
{
    echo '<testsuite>'
    for case in tests/*.case; do
        IFS=: read -r name file pattern <"$case"
        end=; grep -q "$pattern" "$file" || end='<failure/>' status=1
        echo "<testcase name='$name'>$end</testcase>"
    done
    echo '</testsuite>'
} >"$PITCREW_REPORTS/all.xml"
exit $status
"#;
/// Its first and last lines are far enough apart for git to merge edits to both.
const PRICES: &str = "rate=10\n#\n#\n#\n#\nvat=19\n";

/// A project with an origin, a colleague's clone of that, and a stand-in for GitHub.
struct Shop {
    project: Project,
    github: GitHub,
}

impl Shop {
    fn new() -> Self {
        Self::prepared(|_| {})
    }

    /// `prepare` has its way with the repository before the first push.
    fn prepared(prepare: impl FnOnce(&Project)) -> Self {
        let project = Project::new(&[
            (".gitignore", "/.tickets\n.env\nbuild/\nnode_modules/\n"),
            ("Makefile", "test:\n\t@sh tests/run.sh\n"),
            ("src/prices.sh", PRICES),
            ("src/old.sh", "old=1\n"),
            ("billing/terms.txt", "30 days\n"),
            ("tests/run.sh", RUNNER),
            ("tests/vat.case", "there is a tax:src/prices.sh:vat=\n"),
        ]);
        for key in ["SHOP-1", "SHOP-2"] {
            let ticket =
                "# Change a price\n\nIn `src/prices.sh`.\n\nDone when:\n- The price is changed\n";
            project.write(&format!(".tickets/{key}.md"), ticket);
        }
        project.git(&["config", "--global", "user.name", "Test"]);
        project.git(&["config", "--global", "user.email", "test@example.com"]);
        prepare(&project);
        project.add_origin();
        project.git(&["clone", "../origin.git", "../colleague"]);
        Self { github: GitHub::start(project.beside("origin.git")), project }
    }

    /// The same with SHOP-1 begun and solved, and nothing committed.
    fn solved() -> Self {
        let shop = Self::new();
        shop.ok(&["do", KEY]);
        shop.solve();
        shop
    }

    /// The same with that work committed.
    fn committed() -> Self {
        let shop = Self::solved();
        shop.prove_and_commit(KEY);
        shop
    }

    fn solve(&self) {
        self.replace("src/prices.sh", "rate=10", "rate=9");
        self.write("tests/rate.case", "SHOP-1 AC1 is lower:src/prices.sh:rate=9\n");
    }

    #[track_caller]
    fn prove_and_commit(&self, key: &str) {
        assert_has(&self.ok(&["check", key]), &["Criteria: 1 proven"]);
        let committed = self.ok(&["commit", key]);
        assert!(!committed.contains("Warning"), "{committed}");
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = pitcrew(&self.project, arguments);
        command.envs(self.github.variables());
        command
    }

    fn run(&self, arguments: &[&str]) -> String {
        show(&self.project, &mut self.command(arguments))
    }

    #[track_caller]
    fn ok(&self, arguments: &[&str]) -> String {
        let shown = self.run(arguments);
        assert!(!shown.contains("[exit "), "{arguments:?}: {shown}");
        shown
    }

    #[track_caller]
    fn json(&self, arguments: &[&str]) -> Value {
        let output = self.command(arguments).arg("--json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    fn publish(&self, key: &str) -> String {
        self.run(&["publish", key, "--target=pr", "--no-dry-run"])
    }

    /// A path in the sandbox of SHOP-1.
    fn path(&self, name: &str) -> PathBuf {
        self.project.beside("sandbox-SHOP-1").join(name)
    }

    fn write(&self, name: &str, content: &str) {
        self.project.write(&format!("../sandbox-SHOP-1/{name}"), content);
    }

    #[track_caller]
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn replace(&self, name: &str, old: &str, new: &str) {
        self.write(name, &self.read(name).replace(old, new));
    }

    /// Runs git in the sandbox of SHOP-1.
    #[track_caller]
    fn git(&self, arguments: &[&str]) -> String {
        self.git_in("sandbox-SHOP-1", arguments)
    }

    #[track_caller]
    fn git_in(&self, folder: &str, arguments: &[&str]) -> String {
        self.project.git(&[&["-C", &format!("../{folder}")], arguments].concat())
    }

    /// Runs a git command in the sandbox of SHOP-1 that must stop at a conflict.
    #[track_caller]
    fn git_into_conflict(&self, arguments: &[&str]) {
        let output =
            self.project.command("git").current_dir(self.path("")).args(arguments).output();
        assert_has(&String::from_utf8(output.unwrap().stdout).unwrap(), &["CONFLICT"]);
    }

    /// The colleague commits `files` and whatever else they have changed, and pushes that to `main`.
    fn colleague_pushes(&self, files: &[(&str, &str)]) {
        for (name, content) in files {
            self.project.write(&format!("../colleague/{name}"), content);
        }
        self.git_in("colleague", &["add", "--all", "--force"]);
        self.git_in("colleague", &["commit", "--message=Their change"]);
        self.git_in("colleague", &["push", "origin", "HEAD"]);
    }

    /// The colleague merges a branch of the user's by a squash.
    fn colleague_squashes(&self, branch: &str) {
        self.git_in("colleague", &["fetch", "../project", branch]);
        self.git_in("colleague", &["merge", "--squash", "FETCH_HEAD"]);
        self.colleague_pushes(&[]);
    }

    /// The contents of the files in the trash of SHOP-1.
    fn trash(&self) -> Vec<String> {
        let files = pitcrew_testkit::files_under(
            &self.project.path().join(".git/pitcrew/tickets/SHOP-1/trash"),
        );
        files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
    }
}
