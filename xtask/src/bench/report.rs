use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::Project;

use super::{Target, compare, whole_process};
use crate::interop::page::with_long_diff;
use crate::workspace;

const TICKET: &str = "# Round totals\n\nDone when:\n- `total` rejects a negative price\n";

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let [large, small] = [with_events(pitcrew, 100_000)?, with_events(pitcrew, 10_000)?];
    let report =
        |project: &Project| whole_process(project.command(pitcrew).arg("report"), "", "Wrote");
    let target = Target { times_faster: Some(1.0 / 12.0), peak_mib: f64::INFINITY };
    let grows_slowly = compare("report over 100,000 events, beside 10,000", target, || {
        Ok([report(&large)?, report(&small)?])
    })?;

    let project = with_long_diff(pitcrew)?;
    let diff = || {
        whole_process(project.command("git").args(["-C", "../sandbox-SHOP-1", "diff"]), "", "rows")
    };
    let target = Target { times_faster: None, peak_mib: f64::INFINITY };
    compare("report with a diff of 5,000 lines, beside git diff", target, || {
        Ok([report(&project)?, diff()?])
    })?;
    Ok(grows_slowly)
}

/// The log of five real tickets, over and over.
fn with_events(pitcrew: &Path, count: usize) -> Result<Project> {
    let (project, log) =
        (Project::new(&[("cart.rs", "fn total() {}\n")]), ".git/pitcrew/audit.jsonl");
    for key in (1..=5).map(|number| format!("SHOP-{number}")) {
        project.write(&format!(".tickets/{key}.md"), TICKET);
        workspace::read(project.command(pitcrew).args(["do", &key]))?;
    }
    let real = project.read(log);
    project.write(log, &String::from_iter(real.split_inclusive('\n').cycle().take(count)));
    Ok(project)
}
