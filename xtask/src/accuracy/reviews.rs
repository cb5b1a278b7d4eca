//! Real commits under review. Each was accepted by its maintainers, so a blocking finding is suspect.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use crate::repositories::Repository;
use crate::workspace;

pub(crate) fn reviews(repository: Repository, skip: usize, count: usize) -> Result<()> {
    let (pitcrew, project) = (workspace::release()?, repository.checkout()?);
    let commits = project.git(&[
        "rev-list",
        "--no-merges",
        &format!("--skip={skip}"),
        &format!("-{count}"),
        "HEAD",
    ]);
    project.git(&["switch", "--detach"]);
    let (mut blocked, mut rules) = (0, BTreeMap::<String, usize>::new());
    project.write(".tickets/REAL-1.md", "# A merged commit\n");
    for commit in commits.lines() {
        project.git(&["branch", "--force", "main", &format!("{commit}^")]);
        project.git(&["branch", "--force", "feature/REAL-1", commit]);
        let review: Value =
            workspace::read(project.command(&pitcrew).args(["review", "REAL-1", "--json"]))?
                .parse()?;
        blocked += usize::from(review["blocking"] != 0);
        for it in review["findings"].as_array().into_iter().flatten() {
            *rules.entry(format!("{} {}", it["severity"], it["rule"])).or_default() += 1;
            println!(
                "{} {} {} {}:{} {}",
                &commit[..8],
                it["severity"],
                it["rule"],
                it["path"],
                it["line"],
                it["message"]
            );
        }
    }
    rules.iter().for_each(|(rule, count)| println!("{count:>5} {rule}"));
    println!("{blocked} of {count} have a blocking finding");
    Ok(())
}
