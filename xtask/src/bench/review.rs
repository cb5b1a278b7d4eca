use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use pitcrew_testkit::services::Services;

use super::{Sample, Target, compare, whole_process};
use crate::repositories::Repository;

const DELAY: Duration = Duration::from_millis(200);
const BRANCH: &str = "feature/SHOP-1";
const COMMITS: &str = "HEAD~10";

/// The peer is the longest chain of requests that need each other's answers, made bare.
pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let project = Repository::Tokio.checkout()?;
    project.git(&["branch", BRANCH]);
    project.git(&["reset", "--hard", COMMITS]);
    project.git(&["clone", "--quiet", "--bare", ".", "../origin.git"]);
    project.git(&["remote", "add", "origin", "../origin.git"]);
    let services = Services::start(&project);
    let Services { jira, github, sonar } = &services;
    jira.put("SHOP-1", "Ten changes", "As one pull request.", &["A bad value is rejected"]);
    github.hub().open(BRANCH);
    (1..=50).for_each(|line| sonar.raise("1", ("tokio/src/lib.rs", line), "MINOR", "Too long."));
    [&jira.site, &github.site, &sonar.site].iter().for_each(|site| site.delay(DELAY));

    let round = |links: u32| {
        let mut review = project.command(pitcrew);
        let ours = whole_process(
            services.configure(review.args(["review", "SHOP-1"])),
            "",
            "Quality gate: OK",
        )?;
        let started = Instant::now();
        (0..links).try_for_each(|_| bare_request(&github.site.url))?;
        Ok([ours, Sample { took: started.elapsed(), peak_mib: 0.0 }])
    };
    let target = || Target { times_faster: None, peak_mib: 50.0 };
    let plain = compare(
        "A review of ten of tokio's commits, beside a chain of two requests",
        target(),
        || round(2),
    )?;
    github.hub().thread("maintainer", ("tokio/src/lib.rs", 1), "Rename it.");
    Ok(plain
        & compare(
            "The same with a thread, whose author is looked up, beside three",
            target(),
            || round(3),
        )?)
}

fn bare_request(url: &str) -> Result<()> {
    use std::io::{Read, Write};
    let mut stream = std::net::TcpStream::connect(url.trim_start_matches("http://"))?;
    stream.write_all(b"GET / HTTP/1.1\r\n\r\n")?;
    Ok(stream.read_to_end(&mut Vec::new()).map(drop)?)
}
