use std::fs;
use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::Project;

use super::{Sample, Target, compare, whole_process};
use crate::peers;
use crate::repositories::Repository;

const TICKET: &str = "# Printing a sum as LaTeX drops its brackets\n\n`latex(Sum(x + 1, (x, 0, n))**2)` gives a power whose base has no \
    parentheses, so the formula means something else when it is read back.\n\nDone when:\n- The base of such a power is in parentheses\n";
const GROWTH: f64 = 12.0;
const ANY: f64 = f64::INFINITY;

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let (rg, project) =
        (peers::conda(&["ripgrep=15.1.0"])?.join("rg"), Repository::Sympy.checkout()?);
    let search = || {
        whole_process(
            project.command(&rg).args(["--count-matches", "-i", "latex|bracket|parenthes", "."]),
            "",
            "latex.py",
        )
    };
    let warm = compare(
        "`scope` on sympy with a warm cache, beside one pass of rg",
        at_most(3.0, 300.0),
        || Ok([scope(pitcrew, &project, true)?, search()?]),
    )?;
    let cold = compare("The same with no cache", at_most(15.0, 300.0), || {
        Ok([scope(pitcrew, &project, false)?, search()?])
    })?;

    let mut number = 0;
    let plan = compare(
        "`do` on sympy with a warm cache, beside `git worktree add`",
        at_most(2.5, ANY),
        || {
            number += 1;
            let (key, bare) = (format!("MATH-{number}"), format!("../bare-{number}"));
            project.write(&format!(".tickets/{key}.md"), TICKET);
            project.write(".mcp-agent.json", r#"{"sandbox": {"setup": []}}"#);
            let samples = [
                whole_process(
                    project.command(pitcrew).args(["do", &key, "--developer"]),
                    "",
                    "latex.py",
                )?,
                whole_process(
                    project.command("git").args(["worktree", "add", "--quiet", &bare]),
                    "",
                    "",
                )?,
            ];
            for folder in [format!("../sandbox-{key}"), bare] {
                project.git(&["worktree", "remove", "--force", &folder]);
            }
            Ok(samples)
        },
    )?;
    Ok([warm, cold, plan, grows_evenly(pitcrew, &project)?] == [true; 4])
}

/// No two copies of a file have the same content, so the cache saves nothing.
fn grows_evenly(pitcrew: &Path, sympy: &Project) -> Result<bool> {
    let [once, tenfold] = [1, 10].map(|copies| {
        let project = Project::new(&[]);
        for (copy, file) in sympy
            .git(&["ls-files", "*.py"])
            .lines()
            .flat_map(|file| (0..copies).map(move |copy| (copy, file)))
        {
            project
                .write(&format!("copy{copy}/{file}"), &format!("{}# {copy}\n", sympy.read(file)));
        }
        project
    });
    let peak_mib = GROWTH * scope(pitcrew, &once, false)?.peak_mib;
    compare(
        "`scope` with no cache on ten times sympy's files, beside once",
        at_most(GROWTH, peak_mib.floor()),
        || Ok([scope(pitcrew, &tenfold, false)?, scope(pitcrew, &once, false)?]),
    )
}

fn scope(pitcrew: &Path, project: &Project, is_warm: bool) -> Result<Sample> {
    let cache = project.path().join(".git/pitcrew/cache");
    if !is_warm && cache.exists() {
        fs::remove_dir_all(cache)?;
    }
    whole_process(
        project.command(pitcrew).arg("scope").stderr(std::process::Stdio::null()),
        TICKET,
        "latex.py",
    )
}

fn at_most(times: f64, peak_mib: f64) -> Target {
    Target { times_faster: Some(times.recip()), peak_mib }
}
