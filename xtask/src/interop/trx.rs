//! Real reports of xUnit, NUnit and MSTest, held to the counts that each report gives of itself.
//! They come from the test data of publish-unit-test-result-action (Apache-2.0).

use std::fs;

use anyhow::{Context, Result, ensure};
use pitcrew_ecosystems::regex;
use pitcrew_ecosystems::reports::{Outcome, trx};

use crate::repositories;

const REPOSITORY: &str = "EnricoMi/publish-unit-test-result-action";
const COMMIT: &str = "c9bbcabcaf28c5ce2a9f8b6ee91c62873071b2ce";
const FOLDER: &str = "python/test/files/trx";
/// The counters of the tests that ran and did not pass.
const FAILURES: &str = "failed|aborted|error|timeout";
const REPORTS: &[&str] = &[
    "mstest/pickles.trx",
    "nunit/FluentValidation.Tests.trx",
    "nunit/NUnit-net461-sample.trx",
    "nunit/NUnit-netcoreapp3.1-sample.trx",
    "nunit/SilentNotes.trx",
    "xunit/dotnet-trx.trx",
    "xunit/xUnit-net461-sample.trx",
    "xunit/xUnit-netcoreapp3.1-sample.trx",
    "yami_YAMILEX_2015-10-24_04_18_59.trx",
];

pub(super) fn run() -> Result<()> {
    let folder = repositories::files(REPOSITORY, COMMIT, &[FOLDER])?.join(FOLDER);
    for name in REPORTS {
        let text = fs::read_to_string(folder.join(name))?;
        let results = trx(&text).with_context(|| format!("{name} cannot be read"))?;
        for (counter, outcome) in [("passed", Outcome::Passed), ("failed", Outcome::Failed)] {
            let kinds = if outcome == Outcome::Passed { counter } else { FAILURES };
            let counters = regex(&format!(r#" (?:{kinds})="(\d+)""#));
            let summary = text.split("<Counters").nth(1).and_then(|it| it.split('>').next());
            let counts = counters.captures_iter(summary.context("the report has no counters")?);
            let stated: usize = counts.flat_map(|it| it[1].parse::<usize>()).sum();
            let found = results.iter().filter(|it| it.outcome == outcome).count();
            ensure!(found == stated, "{name} says that {stated} {counter}, and {found} were read");
        }
        let unnamed = results.iter().find(|it| it.path.len() < 2 || it.package.is_empty());
        ensure!(unnamed.is_none(), "{name} has a test with no class or assembly: {unnamed:?}");
        println!("{name}: {} results, such as {}", results.len(), results[0].name());
    }
    Ok(())
}
