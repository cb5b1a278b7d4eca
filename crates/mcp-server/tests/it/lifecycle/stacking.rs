//! A ticket that is built on another.

use serde_json::{Value, json};

use super::{KEY, Shop};
use crate::assert_has;

const CHILD: &str = "SHOP-2";
const CHILD_FOLDER: &str = "sandbox-SHOP-2";

/// SHOP-2 is stacked on SHOP-1, and has a commit that edits the very line which SHOP-1 changed.
pub(super) fn stacked() -> Shop {
    let shop = Shop::committed();
    assert_has(&shop.ok(&["do", CHILD, "--base", KEY]), &["base feature/SHOP-1"]);
    let prices = shop.read("src/prices.sh").replace("rate=9", "rate=9 fee=1");
    shop.project.write("../sandbox-SHOP-2/src/prices.sh", &prices);
    shop.project
        .write("../sandbox-SHOP-2/tests/fee.case", "SHOP-2 AC1 costs:src/prices.sh:fee=1\n");
    shop.prove_and_commit(CHILD);
    shop
}

#[track_caller]
fn assert_only_its_own_change(shop: &Shop) -> Value {
    let verdict = shop.json(&["check", CHILD]);
    assert_eq!(verdict["files_checked"], json!(["src/prices.sh", "tests/fee.case"]), "{verdict:#}");
    assert_eq!(
        (&verdict["status"], &verdict["evidence"][0]["state"]),
        (&json!("passed"), &json!("proven"))
    );
    verdict
}

#[test]
fn a_squashed_parent_is_left_for_the_real_base() {
    for options in [&[][..], &["--rebase"]] {
        let shop = stacked();
        shop.write("src/more.sh", "more=1\n");
        shop.prove_and_commit(KEY);
        shop.colleague_squashes("feature/SHOP-1");
        shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
        if options.is_empty() {
            assert_has(&shop.ok(&["clean", "--yes"]), &["SHOP-1  removed", "SHOP-2  kept"]);
        }
        shop.project.git(&["fetch"]);
        assert_eq!(
            assert_only_its_own_change(&shop)["base_moved"]["merged_parent"],
            "feature/SHOP-1"
        );

        assert_has(
            &shop.ok(&[&["sync", CHILD], options].concat()),
            &["the base is now origin/main"],
        );
        assert!(assert_only_its_own_change(&shop)["base_moved"].is_null());
        let differing = shop.git_in(CHILD_FOLDER, &["diff", "--name-only", "origin/main...HEAD"]);
        assert_eq!(differing, "src/prices.sh\ntests/fee.case");

        shop.colleague_pushes(&[("billing/terms.txt", "90 days\n")]);
        shop.ok(&["sync", CHILD, "--rebase"]);
        assert_eq!(shop.git_in(CHILD_FOLDER, &["rev-list", "--count", "origin/main..HEAD"]), "1");
    }
}

#[test]
fn a_parent_that_is_rewritten_is_followed() {
    for options in [&[][..], &["--rebase"]] {
        let shop = stacked();
        shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
        shop.ok(&["sync", KEY, "--rebase"]);
        assert_only_its_own_change(&shop);
        assert_has(&shop.ok(&[&["sync", CHILD], options].concat()), &["Synced", "feature/SHOP-1"]);
        assert_only_its_own_change(&shop);
        assert_eq!(shop.project.read("../sandbox-SHOP-2/billing/terms.txt"), "60 days\n");
    }
}

#[test]
fn what_a_child_merges_from_the_default_branch_is_not_its_change() {
    let shop = stacked();
    shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
    shop.git_in(CHILD_FOLDER, &["pull", "--no-rebase", "--no-edit", "origin", "main"]);
    assert_only_its_own_change(&shop);
    assert_has(&shop.ok(&["sync", CHILD]), &["Up to date"]);
}

#[test]
fn a_parent_with_no_commit_is_not_taken_for_merged() {
    let shop = Shop::solved();
    assert_has(&shop.ok(&["do", CHILD, "--base", KEY]), &["SHOP-1 has uncommitted changes"]);
    shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
    assert_eq!(shop.json(&["sync", CHILD])["base"], "feature/SHOP-1");
    assert_has(&shop.run(&["do", KEY, "--base", CHILD]), &["cannot be stacked"]);
    assert_has(&shop.run(&["do", KEY, "--base=nowhere"]), &["no branch or commit"]);
}

#[test]
fn a_lasting_branch_stays_the_base_after_it_is_merged() {
    let shop = Shop::new();
    shop.git_in("colleague", &["switch", "--create", "release/1"]);
    shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
    shop.ok(&["do", KEY, "--base=release/1"]);
    shop.git_in("colleague", &["push", "origin", "HEAD:main"]);
    assert_eq!(shop.json(&["sync", KEY])["base"], "origin/release/1");
}

#[test]
fn another_tickets_work_proves_nothing() {
    let shop = Shop::committed();
    shop.ok(&["do", CHILD]);
    shop.git_in(CHILD_FOLDER, &["merge", "feature/SHOP-1"]);
    shop.project
        .write("../sandbox-SHOP-2/tests/low.case", "SHOP-2 AC1 is low:src/prices.sh:rate=9\n");
    assert_has(
        &shop.run(&["check", CHILD]),
        &["other-ticket", "`pitcrew do SHOP-2 --base SHOP-1`"],
    );
    shop.ok(&["check", KEY]);

    shop.ok(&["do", CHILD, "--base", KEY]);
    let verdict = shop.json(&["check", CHILD]);
    assert_eq!(verdict["files_checked"], json!(["tests/low.case"]));
    assert_eq!(verdict["evidence"][0]["state"], "covered");
}

#[test]
fn leaving_an_unmerged_parent_never_undoes_it_later() {
    let shop = Shop::committed();
    shop.ok(&["do", CHILD, "--base", KEY]);
    shop.project.write("../sandbox-SHOP-2/src/old.sh", "old=2\n");
    shop.git_in(CHILD_FOLDER, &["commit", "--all", "--message=Work"]);
    shop.ok(&["do", CHILD, "--base=main"]);
    assert_has(&shop.ok(&["sync", CHILD]), &["rebased and not merged"]);

    for branch in ["feature/SHOP-2", "feature/SHOP-1"] {
        shop.git_in("colleague", &["pull", "--no-rebase", "--no-edit", "../project", branch]);
    }
    assert_has(&shop.project.read("../colleague/src/prices.sh"), &["rate=9"]);
}

#[test]
fn a_parent_that_a_colleague_has_rewritten_is_followed() {
    let shop = stacked();
    shop.publish(KEY);
    shop.git_in("colleague", &["fetch"]);
    shop.git_in("colleague", &["switch", "feature/SHOP-1"]);
    shop.project.write("../colleague/src/old.sh", "old=2\n");
    shop.git_in("colleague", &["commit", "--all", "--amend", "--no-edit"]);
    shop.git_in("colleague", &["push", "--force"]);
    assert_has(&shop.ok(&["sync", CHILD]), &["Synced"]);
    assert_eq!(shop.project.read("../sandbox-SHOP-2/src/old.sh"), "old=2\n");
    assert_only_its_own_change(&shop);
}
