//! A small project whose test command runs beside a probe, whole or as a shard.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, slice};

use pitcrew_agent_core::{RepoPath, TreeId};
use pitcrew_ecosystems::Files;
use pitcrew_ecosystems::reports::Outcome;
use pitcrew_evidence::{Probe, Shard, Trial, TrialMode, TrialRun};
use tempfile::TempDir;

/// The names of the test files, or packages, that all pass.
pub(super) const PARTS: [&str; 6] = ["cart", "coupon", "order", "price", "stock", "tax"];

/// Each has its own folders, as if it were on a machine of its own.
pub(super) struct Suite {
    folder: TempDir,
    paths: Vec<RepoPath>,
}

impl Suite {
    pub(super) fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("shard test").tempdir().unwrap();
        let mut suite = Self { folder, paths: Vec::new() };
        for name in ["home", "temp"] {
            fs::create_dir(suite.beside(name)).unwrap();
        }
        for (path, text) in files {
            suite.write(path, text);
        }
        suite
    }

    /// Adds one file for each of the `PARTS`, whose name takes the place of `PART`.
    pub(super) fn with_parts(mut self, path: &str, text: &str) -> Self {
        for part in PARTS {
            self.write(&path.replace("PART", part), &text.replace("PART", part));
        }
        self
    }

    pub(super) fn write(&mut self, path: &str, text: &str) {
        let file = self.top().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
        self.paths.push(RepoPath::new(path).unwrap());
        self.paths.sort();
    }

    pub(super) fn top(&self) -> PathBuf {
        self.beside("shop")
    }

    pub(super) fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    /// Runs `command`, and prints its output for a test that fails.
    #[allow(clippy::print_stdout)]
    pub(super) fn run(&self, command: &str, mode: TrialMode<'_>, shard: Option<Shard>) -> TrialRun {
        let top = self.top();
        let read = |path: &str| fs::read_to_string(top.join(path)).ok();
        let tree = TreeId::new("tree");
        let trial = Trial::new(&tree, command, mode);
        let files = Files::new(&self.paths, &read);
        let mut probe = Probe::new(self.beside("reports"), &trial, &top, files).unwrap();
        if let Some(shard) = shard {
            probe = probe.for_shard(shard).unwrap();
        }

        let mut bash = Command::new("bash");
        bash.current_dir(&top).env_clear();
        let kept = ["PATH", "RUSTUP_TOOLCHAIN"].map(|name| Some((name, env::var_os(name)?)));
        bash.envs(kept.into_iter().flatten());
        let rustup = env::home_dir().unwrap().join(".rustup");
        bash.env("RUSTUP_HOME", env::var_os("RUSTUP_HOME").unwrap_or(rustup.into()));
        bash.env("HOME", self.beside("home")).env("TMPDIR", self.beside("temp"));
        let script = format!("exec 2>&1\n{}{}", probe.prelude(), probe.line());
        let output = bash.args(["-c", &script]).output().unwrap();
        println!("{command} in {shard:?}:\n{}", String::from_utf8_lossy(&output.stdout));

        let mut run = TrialRun::new(output.status.code(), self.beside("log"));
        fs::write(&run.log, output.stdout).unwrap();
        probe.collect(&mut run, &[]).unwrap();
        run
    }

    /// The runs of three shards, which together must give the results of one run. Each must pass
    /// unless it has a failed test, and must have passed tests that no other shard has.
    pub(super) fn assert_splits(&self, command: &str, expected: &[Outcome]) -> Vec<TrialRun> {
        let whole = self.run(command, TrialMode::AsWritten, None);
        for outcome in [Outcome::Passed].iter().chain(expected) {
            assert!(whole.results().any(|it| it.outcome == *outcome), "none is {outcome:?}");
        }
        let runs = self.shards(command, TrialMode::AsWritten);
        assert_eq!(results(&runs), results(slice::from_ref(&whole)));
        assert_eq!(runs.iter().map(passed).sum::<usize>(), passed(&whole), "a test ran twice");
        assert!(runs.iter().all(|run| passed(run) < passed(&whole)), "one shard has every test");
        for run in &runs {
            assert_eq!(run.exit_code != Some(0), run.results().any(|it| it.is_failure()));
        }
        runs
    }

    /// Every shard runs all the tests.
    pub(super) fn assert_unsplit(&self, command: &str) {
        let whole = self.run(command, TrialMode::AsWritten, None);
        assert!(passed(&whole) > 0);
        let whole = results(&[whole]);
        for run in self.shards(command, TrialMode::AsWritten) {
            assert_eq!(results(&[run]), whole);
        }
    }

    /// A shard that gets none of the tests passes.
    pub(super) fn assert_empty_shard_passes(&self, command: &str) {
        for mode in [TrialMode::AsWritten, TrialMode::KeepGoing] {
            let run = self.run(command, mode, Some("256/256".parse().unwrap()));
            assert_eq!(run.results().count(), 0);
            assert!(!run.has_failed(), "{:?}", run.failed_steps);
        }
    }

    /// `command` fails only by its threshold for coverage, which holds in no shard.
    pub(super) fn assert_threshold_is_off(&self, command: &str) {
        let whole = self.run(command, TrialMode::AsWritten, None);
        assert!(whole.has_failed() && passed(&whole) > 0);
        assert!(!whole.results().any(|it| it.is_failure()));
        assert!(!self.shards(command, TrialMode::AsWritten).iter().any(TrialRun::has_failed));
    }

    pub(super) fn shards(&self, command: &str, mode: TrialMode<'_>) -> Vec<TrialRun> {
        let run = |shard: &str| self.run(command, mode, Some(shard.parse().unwrap()));
        ["1/3", "2/3", "3/3"].map(run).into()
    }
}

/// Each test of `runs` with its outcome, once.
pub(super) fn results(runs: &[TrialRun]) -> BTreeSet<String> {
    let all = runs.iter().flat_map(TrialRun::results);
    all.map(|it| format!("{} {:?}", it.identity().replace('\0', " "), it.outcome)).collect()
}

pub(super) fn passed(run: &TrialRun) -> usize {
    run.results().filter(|it| it.outcome == Outcome::Passed).count()
}
