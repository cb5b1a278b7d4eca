use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::accuracy::fixes::{Bench, commits};
use crate::peers;
use crate::repositories::Repository;

/// Each takes minutes.
const ROUNDS: usize = 3;
const TARGET: f64 = 1.3;

/// Every round checks code and tests that no earlier one has seen.
pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let bench = Bench::new(Repository::Hono, pitcrew)?;
    let fix = bench.apply(commits(Repository::Hono)[0], true)?;
    let runs = || bench.project.read(".git/pitcrew/audit.jsonl").matches(r#""kind":"run""#).count();
    let by_hand = |program: &str, arguments: &[&str]| {
        timed(|| {
            Ok(peers::command(&bench.project, program.as_ref())
                .current_dir(bench.sandbox())
                .args(arguments)
                .env("CI", "true")
                .output()?)
        })
    };

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let test_file = bench.sandbox().join(&fix.test_files[0]);
        fs::write(&test_file, fs::read_to_string(&test_file)? + "// One more line.\n")?;
        let own = by_hand("npm", &["test"])?.0
            + by_hand("npx", &["vitest", "--run", "--coverage.enabled=false", &fix.test_files[0]])?
                .0;
        let (first, verdict) = timed(|| bench.check(&fix))?;
        ensure!(
            verdict["status"] == "passed" && verdict["evidence"][0]["state"] == "proven",
            "{verdict:#}"
        );
        let before = runs();
        let (repeat, _) = timed(|| bench.check(&fix))?;
        rounds.push((first.div_duration_f64(own), first, own, repeat, runs() - before));
    }
    rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (ratio, first, own, repeat, _) = rounds[ROUNDS / 2];
    let repeated: usize = rounds.iter().map(|round| round.4).sum();
    let met = ratio <= TARGET && repeated == 0;
    println!(
        "A first check of a fix on hono, beside `npm test` and the linked tests, median of {ROUNDS}"
    );
    println!(
        "  pitcrew {first:>9.1?}, and {repeat:.1?} with {repeated} runs for a repeat\n  peer    {own:>9.1?}"
    );
    println!(
        "  {ratio:.2} times as long; the target of {TARGET} is {}",
        if met { "met" } else { "MISSED" }
    );
    Ok(met)
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let started = Instant::now();
    work().map(|result| (started.elapsed(), result))
}
