use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use pitcrew_testkit::services::{Host, Services};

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

    let measure = |title: &str, links: u32, variables: &[(&str, String)], target: Option<f64>| {
        compare(title, Target { times_faster: target.map(f64::recip), peak_mib: 50.0 }, || {
            let mut review = project.command(pitcrew);
            review.args(["review", "SHOP-1"]).envs([jira.variables(), sonar.variables()].concat());
            let ours = whole_process(review.envs(variables.to_vec()), "", "Quality gate: OK")?;
            let started = Instant::now();
            (0..links).try_for_each(|_| bare_request(&github.site.url))?;
            Ok([ours, Sample { took: started.elapsed(), peak_mib: 0.0 }])
        })
    };
    let title = "A review of ten of tokio's commits, beside a chain of two requests";
    let mut met = measure(title, 2, &github.variables(), None)?;
    github.hub().thread("maintainer", ("tokio/src/lib.rs", 1), "Rename it.");
    met &= measure(
        "The same with a thread, whose author is looked up, beside three",
        3,
        &github.variables(),
        None,
    )?;

    // On GitLab the chain is the list, the merge request, its threads and their author. On Gitea it is the
    // list, the reviews, their comments, and two requests for the author.
    for (start, links) in [(Host::gitlab as fn(_) -> _, 4), (Host::gitea, 5)] {
        let host = start(project.beside("origin.git"));
        host.state().open(BRANCH);
        host.state().comment("maintainer", Some(("tokio/src/lib.rs", 1)), "Rename it.");
        host.site.delay(DELAY);
        met &= measure(
            &format!("The same on {}, beside {links}", host.id),
            links,
            &host.variables(),
            Some(1.5),
        )?;
    }
    Ok(met)
}

fn bare_request(url: &str) -> Result<()> {
    use std::io::{Read, Write};
    let mut stream = std::net::TcpStream::connect(url.trim_start_matches("http://"))?;
    stream.write_all(b"GET / HTTP/1.1\r\n\r\n")?;
    Ok(stream.read_to_end(&mut Vec::new()).map(drop)?)
}
