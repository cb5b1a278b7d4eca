//! The loop's commands as a person sees them.

use insta::assert_snapshot;
use pitcrew_testkit::Project;

use super::{HELLO, IDEA, PAGE};
use crate::run;

#[test]
fn from_an_idea_to_an_archive() {
    let project = Project::new(&[]);
    let mut shown = String::new();
    let mut enter = |arguments: &[&str]| {
        shown += &format!(
            "$ pitcrew {}\n{}\n\n",
            arguments.join(" "),
            run(&project, arguments).trim_end()
        );
    };
    enter(&["check"]);
    enter(&["matrix", "init", IDEA]);
    enter(&["matrix", "init", IDEA]);
    enter(&["matrix", "next"]);
    enter(&["matrix", "prompt"]);
    project.write("index.html", HELLO);
    enter(&["check"]);
    enter(&["allow"]);
    enter(&["repair"]);
    enter(&["repair", "--restore", "index.html"]);
    project.write(PAGE, HELLO);
    enter(&["check"]);
    enter(&["commit"]);
    enter(&["matrix", "timeline"]);
    enter(&["publish", "--target", "bundle", "--no-dry-run"]);
    assert_snapshot!(shown);
}
