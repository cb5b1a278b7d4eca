use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::accuracy::fixes::{Bench, commits};
use crate::peers;
use crate::repositories::Repository;

const TARGET: f64 = 1.3;

/// One round, since it takes minutes.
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

    let linked = ["vitest", "--run", "--coverage.enabled=false", &fix.test_files[0]];
    let own = by_hand("npm", &["test"])?.0 + by_hand("npx", &linked)?.0;
    let (first, verdict) = timed(|| bench.check(&fix))?;
    ensure!(
        verdict["status"] == "passed" && verdict["evidence"][0]["state"] == "proven",
        "{verdict:#}"
    );
    let before = runs();
    let (repeat, _) = timed(|| bench.check(&fix))?;
    let (ratio, repeated) = (first.div_duration_f64(own), runs() - before);
    let met = ratio <= TARGET && repeated == 0;
    println!("A first check of a fix on hono, beside `npm test` and the linked tests, once");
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
