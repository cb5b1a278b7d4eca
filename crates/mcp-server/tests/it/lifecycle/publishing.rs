//! What reaches the remote after a sync, and from a stack.

use super::stacking::stacked;
use super::{KEY, Shop};
use crate::assert_has;

fn pushed(shop: &Shop) -> String {
    shop.git_in("origin.git", &["rev-parse", "feature/SHOP-1"])
}

#[test]
fn a_rebased_branch_replaces_its_own_commits_and_nobody_elses() {
    let shop = Shop::committed();
    let rebase = |terms: &str| {
        shop.git_in("colleague", &["switch", "main"]);
        shop.colleague_pushes(&[("billing/terms.txt", terms)]);
        shop.ok(&["sync", KEY, "--rebase"]);
        shop.prove_and_commit(KEY);
    };
    assert_has(&shop.publish(KEY), &["opened the draft"]);
    rebase("60 days\n");
    assert_has(&shop.publish(KEY), &["brought up to date"]);
    assert_eq!(pushed(&shop), shop.git(&["rev-parse", "HEAD"]));

    rebase("90 days\n");
    shop.git_in("colleague", &["fetch"]);
    shop.git_in("colleague", &["switch", "feature/SHOP-1"]);
    shop.colleague_pushes(&[("src/theirs.sh", "theirs=1\n")]);
    let theirs = pushed(&shop);
    assert_has(&shop.publish(KEY), &["nothing was pushed", "`pitcrew sync`"]);
    assert_eq!(pushed(&shop), theirs);

    shop.ok(&["sync", KEY]);
    shop.prove_and_commit(KEY);
    assert_has(&shop.publish(KEY), &["brought up to date"]);
    assert_eq!(shop.git_in("origin.git", &["show", "feature/SHOP-1:src/theirs.sh"]), "theirs=1");
}

#[test]
fn a_branch_that_was_reset_replaces_nothing() {
    let shop = Shop::committed();
    shop.publish(KEY);
    let first = pushed(&shop);
    shop.git(&["reset", "HEAD^"]);
    shop.write("src/more.sh", "more=1\n");
    shop.prove_and_commit(KEY);
    assert_has(&shop.publish(KEY), &["nothing was pushed"]);
    assert_eq!(pushed(&shop), first);
}

#[test]
fn a_stacked_pull_request_goes_into_its_parent_and_then_into_the_real_base() {
    let shop = stacked();
    let base = || shop.github.hub().pulls[1]["base"]["ref"].clone();
    assert_has(&shop.publish("SHOP-2"), &["Publish or push feature/SHOP-1 first"]);
    shop.publish(KEY);
    assert_has(&shop.publish("SHOP-2"), &["opened the draft"]);
    assert_eq!(base(), "feature/SHOP-1");

    shop.colleague_squashes("feature/SHOP-1");
    shop.ok(&["sync", "SHOP-2", "--rebase"]);
    shop.prove_and_commit("SHOP-2");
    assert_has(&shop.publish("SHOP-2"), &["brought up to date"]);
    assert_eq!(base(), "main");
}

#[test]
fn a_single_branch_clone_gets_what_others_push_to_the_ticket() {
    let shop = Shop::committed();
    shop.project.git(&["remote", "set-branches", "origin", "main"]);
    shop.publish(KEY);
    shop.git_in("colleague", &["fetch"]);
    shop.git_in("colleague", &["switch", "feature/SHOP-1"]);
    shop.colleague_pushes(&[("src/theirs.sh", "theirs=1\n")]);
    assert!(!shop.ok(&["sync", KEY]).contains("Warning"));
    assert_eq!(shop.read("src/theirs.sh"), "theirs=1\n");
}
