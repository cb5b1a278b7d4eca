//! The table of criteria for a branch that has a ticket.

use serde_json::Value;

use super::{LOWER_RATE, each, json_of, shop, verify};
use crate::{assert_has, pitcrew, run};

const TICKET: &str = "# Lower the rate\n\nIn `src/prices.sh`.\n\nDone when:\n- The rate is lower\n- The sign shows it\n";

#[test]
fn a_ticket_comes_from_a_flag_a_text_or_the_branchs_name() {
    let project = shop(&[(".tickets/SHOP-1.md", TICKET)]);
    project.commit(&[
        LOWER_RATE[0],
        ("tests/rate.case", "SHOP-1 AC1 is lower:src/prices.sh:rate=9\n"),
    ]);
    assert_eq!(verify(&project, &[])["status"], "passed");

    let states =
        |arguments: &[&str]| each(&verify(&project, arguments), "evidence", "state").join(" ");
    assert_eq!(states(&["--ticket=shop-1"]), "proven missing");
    assert_eq!(states(&["--text=SHOP-1: Lower\n\nDone when:\n- The rate is lower\n"]), "proven");
    assert_has(&run(&project, &["verify", "--ticket=SHOP-77"]), &["SHOP-77", "[exit 3]"]);
    project.git(&["branch", "--move", "release-2"]);
    assert_eq!(states(&[]), "");

    project.git(&["branch", "--move", "fix/shop-1-rate"]);
    project.commit(&[(".tickets/SHOP-1.md", &TICKET.replace("- The sign shows it\n", ""))]);
    let edited = verify(&project, &[]);
    assert_eq!(each(&edited, "evidence", "state"), ["proven", "missing"]);
    assert_eq!(states(&["--ticket=.tickets/SHOP-1.md"]), "proven missing");
    assert_has(&edited["warnings"].to_string(), &["differs from the base's"]);
}

#[test]
fn a_fresh_clone_reaches_the_table_that_the_author_did() {
    let first = TICKET.replace("- The rate", "- The rate is a whole number\n- The rate");
    let project = shop(&[(".tickets/SHOP-1.md", &first)]);
    project.git(&["switch", "main"]);
    assert_has(&run(&project, &["do", "SHOP-1", "--developer"]), &["sandbox-SHOP-1"]);
    // The author's criteria stay AC2 and AC3, which a new reader would call AC1 and AC2.
    project.commit(&[(".tickets/SHOP-1.md", TICKET)]);
    for (path, text) in LOWER_RATE {
        project.write(&format!("../sandbox-SHOP-1/{path}"), text);
    }
    project.git(&["-C", "../sandbox-SHOP-1", "add", "--all"]);
    project.git(&["-C", "../sandbox-SHOP-1", "commit", "--message=By hand"]);
    let evidence = ["--evidence=AC2=is lower", "--manual=AC3=It is painted.", "--steps=Look."];
    let checked = json_of(pitcrew(&project, &["check", "SHOP-1"]).args(evidence));
    assert_has(&run(&project, &["commit", "SHOP-1"]), &["SHOP-1"]);
    let tip = project.git(&["rev-parse", "feature/SHOP-1"]);
    run(&project, &["commit", "SHOP-1"]);
    assert_eq!(project.git(&["rev-parse", "feature/SHOP-1"]), tip);
    let trailers = project.git(&["log", "-1", "--format=%(trailers:key=Pitcrew-Evidence)", &tip]);
    assert_eq!(trailers.lines().count(), 2, "{trailers}");

    project.git(&["clone", "--branch=feature/SHOP-1", ".", "../clone"]);
    let verified = json_of(pitcrew(&project, &["verify"]).current_dir(project.beside("clone")));
    let table = |verdict: &Value| {
        ["criterion", "state", "text"].map(|field| each(verdict, "evidence", field).join(", "))
    };
    assert_eq!(table(&verified), table(&checked));
    assert_eq!(table(&verified)[..2], ["AC2, AC3", "proven, manual"]);
    assert_eq!(verified["status"], "passed");
}
