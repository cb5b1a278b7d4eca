//! The time from a change to its verdict, and the disk that tickets take, on real projects.
//!
//! Five tickets get one real fix each, or only its tests. Every time is taken straight after the
//! ticket's install, so a check and the commands that it is compared with start from the same cache.
//! The disk is that of `$TMPDIR`, on which nothing else may be written meanwhile.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::paths::is_test_code;
use pitcrew_testkit::Project;
use serde_json::Value;

use crate::projects::outcome::{items, text};
use crate::{peers, repositories, toolbox};

const MAX_EXTRA_FOR_PRIVATE: Duration = Duration::from_millis(20);

/// A real fix that brings its tests in files of their own.
struct Case {
    repository: &'static str,
    fix: &'static str,
    test: &'static str,
}

const CASES: &[Case] = &[
    Case {
        repository: "tokio-rs/bytes",
        fix: "d5c8ad3227afe459c09f1d0d85455abf00f0381a",
        test: "truncate_to_zero_releases_shared_reference",
    },
    Case {
        repository: "Thinkmill/manypkg",
        fix: "3c9641c94980a887fdb4366698ad69199883ff84",
        test: "should resolve workspaces for yarn",
    },
    Case {
        repository: "more-itertools/more-itertools",
        fix: "9ddc55c57390707d97d96302eea1992919c8d930",
        test: "ChunkedTests::test_negative",
    },
];

struct Checkout<'a> {
    case: &'a Case,
    pitcrew: &'a Path,
    project: Project,
}

/// One round of each, since it takes minutes.
pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let mut met = vec![private_run(pitcrew)?];
    for case in CASES {
        let folder = tempfile::Builder::new().prefix("pitcrew-").tempdir()?;
        let project = Project::empty_in(folder.path());
        let source = repositories::fetch(case.repository, case.fix)?;
        repositories::check_out(&project, &source, &format!("{}^", case.fix));
        met.push(Checkout { case, pitcrew, project }.measure().context(case.repository)?);
    }
    Ok(!met.contains(&false))
}

impl Checkout<'_> {
    fn measure(&self) -> Result<bool> {
        let free_at_first = self.free_bytes()?;
        let disk_bytes = || anyhow::Ok(free_at_first - self.free_bytes()?);
        let first_set_up = self.start("BUG-1", true)?;
        let (verdict, pass) = self.check("BUG-1", "passed")?;
        let disk_of_one = disk_bytes()?;
        let second = self.start("BUG-2", true)? + self.check("BUG-2", "passed")?.1;

        self.start("BUG-3", true)?;
        let mut suite = Duration::ZERO;
        for command in items(&verdict["commands"]) {
            let line = format!("export CI=true; {}", text(&command["command"]));
            let (report, took) = self.run(&["exec", "BUG-3", "--", &line])?;
            ensure!(report["exit_code"].is_i64(), "{report:#}");
            suite += took;
        }
        self.check("BUG-3", "passed")?;

        self.start("BUG-4", false)?;
        let (failed, failure) = self.check("BUG-4", "needs_repair")?;
        self.run(&["allow", "BUG-4", text(&failed["issues"][0]["id"])])?;
        let after_waiver = self.run(&["check", "BUG-4"])?.1;

        self.start("BUG-5", false)?;
        let edited = self.check("BUG-5", "needs_repair")?.0["files_checked"][0].take();
        let edited = self.project.beside("sandbox-BUG-5").join(text(&edited));
        fs::write(&edited, fs::read_to_string(&edited)? + "\n")?;
        let again = self.check("BUG-5", "needs_repair")?.1;

        println!("{}, whose commands take {suite:.1?}, once", self.case.repository);
        let rows = [
            ("a first check that passes", pass.div_duration_f64(suite), 1.5),
            ("a first check that fails", failure.div_duration_f64(suite), 1.3),
            ("a check that fails again", again.div_duration_f64(suite), 0.3),
            ("a check after a waiver", after_waiver.div_duration_f64(suite), 0.05),
            (
                "a second ticket, beside the first",
                second.div_duration_f64(first_set_up + pass),
                0.5,
            ),
            ("disk for five tickets, beside one", disk_bytes()? / disk_of_one, 2.5),
        ];
        for (work, ratio, target) in rows {
            println!(
                "  {work:<34} {ratio:>5.2}; the target of {target} is {}",
                in_words(ratio <= target)
            );
        }
        Ok(rows.iter().all(|(_, ratio, target)| ratio <= target))
    }

    /// Makes the ticket's sandbox, waits for its install, and applies the fix or only its tests.
    fn start(&self, key: &str, is_whole_fix: bool) -> Result<Duration> {
        let fix = self.case.fix;
        let parent = format!("{fix}^");
        let changed = self.project.git(&["diff", "--name-only", &parent, fix]);
        // Only a person may allow an edit of a hidden file, such as a workflow.
        let files = changed.lines().filter(|it| !it.starts_with('.')).filter_map(RepoPath::new);
        let files: Vec<_> = files.filter(|it| is_whole_fix || is_test_code(it)).collect();
        let named = Vec::from_iter(files.iter().map(|it| format!("`{it}`"))).join(", ");
        let ticket = format!(
            "---\ntype: Bug\n---\n# Mend a fault\n\nChange {named}.\n\nDone when:\n- The fault is gone\n"
        );
        self.project.write(&format!(".tickets/{key}.md"), &ticket);
        self.project.write(".git/info/exclude", "/.tickets/\n");

        // `prepare` is what `do` starts in the background. A second one waits for the first.
        let started = Instant::now();
        self.run(&["do", key])?;
        self.command(&["prepare", key])?.output()?;
        let took = started.elapsed();
        let sandbox = format!("../sandbox-{key}");
        for file in files {
            self.project.git(&["-C", &sandbox, "restore", "--source", fix, "--", file.as_str()]);
        }
        Ok(took)
    }

    fn check(&self, key: &str, status: &str) -> Result<(Value, Duration)> {
        let (verdict, took) =
            self.run(&["check", key, &format!("--evidence=AC1={}", self.case.test)])?;
        ensure!(verdict["status"] == status, "{verdict:#}");
        Ok((verdict, took))
    }

    /// Only the file system knows which blocks two files share.
    fn free_bytes(&self) -> Result<f64> {
        rustix::fs::sync();
        let disk = rustix::fs::statvfs(self.project.path())?;
        Ok((disk.f_bfree * disk.f_frsize) as f64)
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = peers::command(&self.project, self.pitcrew);
        command.env("PATH", toolbox::path()?).arg("--json").args(arguments);
        Ok(command)
    }

    fn run(&self, arguments: &[&str]) -> Result<(Value, Duration)> {
        let mut command = self.command(arguments)?;
        let started = Instant::now();
        let output = command.output()?;
        let reply =
            serde_json::from_slice(&output.stdout).with_context(|| format!("{output:?}"))?;
        Ok((reply, started.elapsed()))
    }
}

/// What a private network adds to a run of `true`.
fn private_run(pitcrew: &Path) -> Result<bool> {
    let median = |network: &str| {
        let settings = format!(r#"{{"sandbox": {{"network": "{network}"}}}}"#);
        let ticket = "# Mend the total\n\nChange `cart.rs`.\n\nDone when:\n- `total` gives 2\n";
        let project = Project::new(&[
            (".tickets/BUG-1.md", ticket),
            (".mcp-agent.json", &settings),
            ("cart.rs", ""),
        ]);
        project.command(pitcrew).args(["do", "BUG-1"]).output()?;
        let mut command = project.command(pitcrew);
        command.args(["--json", "exec", "BUG-1", "--", "true"]);
        let wanted = format!(r#""network": "{network}""#);
        let samples = (0..super::ROUNDS).map(|_| super::whole_process(&mut command, "", &wanted));
        let mut times = samples.map(|it| Ok(it?.took)).collect::<Result<Vec<_>>>()?;
        times.sort();
        anyhow::Ok(times[times.len() / 2])
    };
    let extra = median("private")?.saturating_sub(median("open")?);
    let met = extra <= MAX_EXTRA_FOR_PRIVATE;
    println!(
        "A private run takes {extra:.1?} more; the target of {MAX_EXTRA_FOR_PRIVATE:?} is {}",
        in_words(met)
    );
    Ok(met)
}

fn in_words(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}
