//! Linux 5.13 to 5.18, whose Landlock refuses every rename across folders.

use pitcrew_testkit::Project;

use super::{sandboxed, with_toolchain};
use crate::{assert_has, show};

fn on_first_landlock(project: &Project, arguments: &[&str]) -> String {
    show(project, with_toolchain(project, arguments).env("PITCREW_LANDLOCK_ABI", "1"))
}

#[test]
fn rustc_works_and_the_run_is_still_confined() {
    let script = r#"
        mkdir a b && touch a/file && ln a/file b/link && echo linked
        echo 'pub fn one() {}' > one.rs && rustc --crate-type=lib --emit=metadata one.rs && echo built
        for file in mine "$TMPDIR/temp" "$HOME/cache" ../project/new ../project/.git/config ../home/new ../beside; do
            (echo x >> "$file") 2>/dev/null && echo "wrote ${file##*/}"
        done
        cat ../home/.ssh/id ../home/pitcrew/config.json 2>/dev/null | grep -c made-up
        git status --short | grep mine
        script -qec tty /dev/null
    "#;
    let project = sandboxed(script, &[]);
    project.write("../home/.ssh/id", "made-up");
    project.write("../home/pitcrew/config.json", r#"{"note": "made-up"}"#);
    assert_has(
        &on_first_landlock(&project, &["exec", "SHOP-1", "--", "make test"]),
        &[
            "Confinement: namespace.",
            "\nlinked\nbuilt\nwrote mine\nwrote temp\nwrote cache\n0\n?? mine\n/dev/pts/0\n",
        ],
    );
}

#[test]
fn it_is_not_called_full_confinement() {
    let project = sandboxed("", &[]);
    assert_has(&on_first_landlock(&project, &["doctor"]), &["namespace. Use Linux 6.2"]);
    project.write(".mcp-agent.json", r#"{"policy": {"requireConfinement": true}}"#);
    let refusal = on_first_landlock(&project, &["exec", "SHOP-1", "--", "make test"]);
    assert_has(&refusal, &["requireConfinement", "namespace", "[exit"]);
}
