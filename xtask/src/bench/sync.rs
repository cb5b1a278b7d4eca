use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::Project;

use super::{Target, compare, whole_process};
use crate::workspace;

const FILES: usize = 80_000;
/// How many files each new commit of the base changes.
const INCOMING: usize = 50;
const BARE: &str = "git fetch --quiet && git merge --autostash --no-edit origin/main";

/// Each side has a clone of its own, with a commit on its branch and an edit that is not committed.
pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let name = |number: usize| format!("src/{}/{}/file{number}.txt", number % 40, number % 2000);
    let base = Project::new(&[
        (".tickets/SHOP-1.md", "# Add a file\n"),
        (".mcp-agent.json", r#"{"checks": []}"#),
    ]);
    base.git(&["config", "--global", "gc.auto", "0"]);
    base.git(&["config", "--global", "user.name", "Test"]);
    base.git(&["config", "--global", "user.email", "test@example.com"]);
    (0..FILES).for_each(|number| base.write(&name(number), &format!("first\n\n\n\n{number}\n")));
    base.commit(&[]);
    base.git(&["repack", "-adq"]);
    for clone in ["../ours", "../theirs"] {
        base.git(&["clone", "--quiet", ".", clone]);
    }
    let in_ours = |arguments: &[&str]| {
        let mut command = base.command(pitcrew);
        command.current_dir(base.beside("ours")).args(arguments);
        command
    };
    workspace::read(&mut in_ours(&["do", "SHOP-1", "--developer"]))?;
    for folder in ["../sandbox-SHOP-1", "../theirs"] {
        base.write(&format!("{folder}/{}", name(0)), "committed\n");
        base.git(&["-C", folder, "commit", "--all", "--message=Work"]);
        base.write(&format!("{folder}/{}", name(1)), "not committed\n\n\n\n1\n");
    }

    let mut met = true;
    let mut round = 0;
    for (first, how) in [(2, "other files"), (1, "the file with the uncommitted edit too")] {
        let title =
            format!("`sync` on {FILES} files with a base that changes {how}, beside `{BARE}`");
        met &= compare(&title, Target { times_faster: Some(1.0 / 2.0), peak_mib: 150.0 }, || {
            round += 1;
            for number in first..first + INCOMING {
                base.write(&name(number), &format!("{}{round}\n", base.read(name(number))));
            }
            base.git(&["commit", "--all", "--message=A change"]);
            let mut bare = base.command("sh");
            bare.current_dir(base.beside("theirs")).args(["-c", &format!("{{ {BARE}; }} 2>&1")]);
            Ok([
                whole_process(&mut in_ours(&["sync", "SHOP-1"]), "", "Synced")?,
                whole_process(&mut bare, "", "Applied autostash")?,
            ])
        })?;
    }
    Ok(met)
}
