//! `verify` on real pull requests, beside one run of each project's suite.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pitcrew_testkit::Project;

use crate::projects::outcome::{items, text};
use crate::pulls::{self, VerifyRun};
use crate::{peers, repositories, toolbox, workspace};

const TARGET: f64 = 1.5;
const MAX_MIB: f64 = 100.0;
const LEAST_SUITE: Duration = Duration::from_secs(30);

/// A change with a test, in a project whose suite is long.
struct Case {
    repository: &'static str,
    tip: &'static str,
    commit: &'static str,
    /// What a developer runs once, before the suite can run in the checkout.
    install: &'static str,
}

const CASES: &[Case] = &[
    Case {
        repository: "more-itertools/more-itertools",
        tip: "2fe1b2eeb9d75f994113fe3ac76d14b6bcd6fb10",
        commit: "9ddc55c",
        install: "true",
    },
    Case {
        repository: "honojs/hono",
        tip: "28a9c128912de19f3fb28b00ae289c9b93f6f392",
        commit: "28a9c128",
        install: "npm install --no-package-lock --no-audit --legacy-peer-deps",
    },
];

/// One round of each, since it takes minutes.
pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let met = CASES.iter().map(|case| case.measure(pitcrew)).collect::<Result<Vec<_>>>()?;
    Ok(!met.contains(&false))
}

impl Case {
    fn measure(&self, pitcrew: &Path) -> Result<bool> {
        let folder = tempfile::Builder::new().prefix("pitcrew-").tempdir()?;
        let project = Project::empty_in(folder.path());
        repositories::check_out(
            &project,
            &repositories::fetch(self.repository, self.tip)?,
            "FETCH_HEAD",
        );
        pulls::check_out_as_branch(&project, self.commit);
        let shell = |line: &str| {
            let mut command = peers::command(&project, "sh".as_ref());
            command.env("PATH", toolbox::path()?).env("CI", "true").args(["-c", line]);
            anyhow::Ok(command)
        };

        // Only the first run installs, as a developer has done before running the suite.
        let first = pulls::verify(pitcrew, &project)?;
        let VerifyRun { verdict, took, peak_mib } = pulls::verify(pitcrew, &project)?;
        let is_shown = items(&verdict["tests"])
            .iter()
            .any(|it| it["state"] == "proven" || it["state"] == "new");
        ensure!(verdict["status"] == "passed" && is_shown, "{verdict:#}");
        workspace::read(&mut shell(self.install)?)?;
        let started = Instant::now();
        for command in items(&verdict["commands"]) {
            shell(text(&command["command"]))?.output()?;
        }
        let suite = started.elapsed();

        let ratio = took.div_duration_f64(suite);
        let peak_mib = peak_mib.max(first.peak_mib);
        let met = (ratio <= TARGET || suite < LEAST_SUITE) && peak_mib < MAX_MIB;
        println!("`verify` on {}, beside its suite, once", self.repository);
        println!(
            "  pitcrew {took:>9.1?} in {peak_mib:.0} MiB, and {:.1?} with the first install",
            first.took
        );
        println!("  peer    {suite:>9.1?}");
        println!(
            "  {ratio:.2} times as long; the target of {TARGET} on a suite of {LEAST_SUITE:?}, in {MAX_MIB} MiB, is {}",
            if met { "met" } else { "MISSED" }
        );
        Ok(met)
    }
}
