//! Keeping up with the base.

use std::fs;

use pitcrew_testkit::Client;
use serde_json::json;

use super::{KEY, PRICES, Shop};
use crate::assert_has;

const THEIR_RATE: &str = "rate=11\n#\n#\n#\n#\nvat=20\n";
const BOTH: &str = "rate=9\n#\n#\n#\n#\nvat=20\n";

#[test]
fn the_base_comes_in_and_uncommitted_work_stays_uncommitted() {
    for options in [&[][..], &["--rebase"]] {
        let shop = Shop::solved();
        let sync = [&["sync", KEY], options].concat();
        assert_has(&shop.ok(&sync), &["Up to date"]);
        shop.write("build/kept.txt", "forced\n");
        shop.git(&["add", "--force", "build/kept.txt"]);
        shop.colleague_pushes(&[("src/prices.sh", &PRICES.replace("19", "20"))]);

        assert_has(&shop.ok(&sync), &["Synced", "origin/main"]);
        assert_eq!(shop.read("src/prices.sh"), BOTH);
        assert_eq!(shop.git(&["rev-parse", "HEAD"]), shop.git(&["rev-parse", "origin/main"]));
        let status = shop.git(&["status", "--porcelain"]);
        assert_eq!(status, "A  build/kept.txt\n M src/prices.sh\n?? tests/rate.case");
        assert_eq!(shop.git(&["stash", "list"]), "");
    }
}

#[test]
fn check_and_status_say_that_the_base_has_moved_and_whether_it_conflicts() {
    let shop = Shop::solved();
    shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
    shop.project.git(&["fetch"]);
    for command in ["check", "status"] {
        assert_has(
            &shop.ok(&[command, KEY]),
            &["origin/main has moved by 1 commit, and merges cleanly"],
        );
    }
    shop.colleague_pushes(&[("src/prices.sh", THEIR_RATE)]);
    shop.ok(&["commit", KEY]);
    let published = shop.ok(&["publish", KEY, "--target=pr"]);
    assert_has(&published, &["moved by 2 commits, and conflicts with the change in src/prices.sh"]);
    assert_eq!(
        shop.json(&["check", KEY])["base_moved"],
        json!({"base": "origin/main", "commits": 2, "conflicts": ["src/prices.sh"]})
    );
}

#[test]
fn conflicts_come_back_as_a_plan_and_the_same_call_finishes() {
    for (is_committed, rebase) in [(false, false), (true, false), (true, true)] {
        let shop = if is_committed { Shop::committed() } else { Shop::solved() };
        shop.write("src/new.sh", "new=1\n");
        shop.colleague_pushes(&[("src/prices.sh", THEIR_RATE), ("billing/terms.txt", "60 days\n")]);
        let mut client = Client::legacy(&mut shop.command(&["serve"]));
        let mut sync = || client.call("sync", json!({"ticket": KEY, "rebase": rebase})).unwrap();

        let upper = if is_committed && !rebase { "ticket's" } else { "base's" };
        for _ in 0..2 {
            assert_has(
                &sync(),
                &["- src/prices.sh: markers at line 1", &format!("upper part is the {upper}")],
            );
        }
        let upper_line = if upper == "base's" { "rate=11" } else { "rate=9" };
        assert_eq!(shop.read("src/prices.sh").lines().nth(1), Some(upper_line));
        assert_has(&shop.run(&["check", KEY]), &["is in progress", "`pitcrew sync SHOP-1`"]);
        assert_eq!(shop.json(&["status"])["tickets"][0]["stage"], "syncing");

        shop.write("src/prices.sh", BOTH);
        assert_has(&sync(), &["Synced"]);
        assert_eq!(
            (shop.read("src/new.sh"), shop.read("billing/terms.txt")),
            ("new=1\n".into(), "60 days\n".into())
        );
        assert_has(&shop.git(&["status", "--porcelain"]), &["?? src/new.sh"]);
        let merges = shop.git(&["rev-list", "--count", "--merges", "HEAD"]);
        assert_eq!(merges, if is_committed && !rebase { "1" } else { "0" });
        let files = json!(["src/new.sh", "src/prices.sh", "tests/rate.case"]);
        assert_eq!(shop.json(&["check", KEY])["files_checked"], files);
    }
}

#[test]
fn a_conflict_with_no_markers_needs_a_decision() {
    let shop = Shop::prepared(|project| _ = project.commit(&[("src/logo.png", "\0one")]));
    shop.ok(&["do", KEY]);
    shop.write("src/old.sh", "old=2\n");
    shop.write("src/logo.png", "\0ours");
    shop.git(&["commit", "--all", "--message=Work"]);
    fs::remove_file(shop.project.beside("colleague/src/old.sh")).unwrap();
    shop.colleague_pushes(&[("src/logo.png", "\0theirs")]);

    for _ in 0..2 {
        let conflicts = shop.json(&["sync", KEY])["conflicts"].take();
        assert_eq!(
            (&conflicts[0]["kind"], &conflicts[1]["kind"]),
            (&json!("whole_file"), &json!("not_in_base"))
        );
    }
    shop.ok(&["discard", KEY, "src/old.sh"]);
    assert_has(&shop.run(&["sync", KEY]), &["1 file", "src/logo.png", "[exit 1]"]);
    shop.git(&["add", "src/logo.png"]);
    assert_has(&shop.ok(&["sync", KEY]), &["Synced"]);
    assert_eq!(shop.git(&["diff", "--name-only", "origin/main"]), "src/logo.png");
}

#[test]
fn work_that_was_set_aside_survives_an_abort_by_anyone() {
    for by_hand in [false, true] {
        let shop = Shop::committed();
        let head = shop.git(&["rev-parse", "HEAD"]);
        shop.replace("src/prices.sh", "vat=19", "vat=19\nmine=1");
        let before = shop.read("src/prices.sh");
        shop.colleague_pushes(&[("src/prices.sh", THEIR_RATE)]);
        assert_has(&shop.run(&["sync", KEY]), &["uncommitted work is set aside"]);
        assert_has(&shop.run(&["clean", "--yes"]), &["kept"]);

        if by_hand {
            shop.git(&["merge", "--abort"]);
            assert_has(&shop.run(&["check", KEY]), &["a sync is in progress"]);
        }
        shop.write("src/prices.sh", "half resolved\n");
        assert_has(&shop.ok(&["sync", KEY, "--abort"]), &["Aborted"]);
        assert_eq!((shop.git(&["rev-parse", "HEAD"]), shop.read("src/prices.sh")), (head, before));
        let kept = shop.git(&["show", "refs/pitcrew/before-sync/SHOP-1:src/prices.sh"]);
        assert_eq!(kept, "half resolved");
        assert_has(&shop.run(&["sync", KEY, "--abort"]), &["none to abort"]);
    }
}

#[test]
fn an_ignored_file_that_the_base_now_has_is_not_overwritten() {
    let shop = Shop::committed();
    shop.write(".env", "mine\n");
    shop.colleague_pushes(&[(".env", "theirs\n")]);
    assert_has(&shop.ok(&["sync", KEY]), &["in the ticket's trash: .env"]);
    shop.ok(&["discard", KEY, "--restore", ".env"]);
    assert_eq!(shop.read(".env"), "mine\n");
}

#[test]
fn an_ignored_file_that_is_written_while_a_sync_is_stopped_is_not_overwritten() {
    for is_committed in [true, false] {
        for ending in [&[][..], &["--abort"]] {
            let shop = Shop::committed();
            shop.write(".env", "older\n");
            shop.git(&["add", "--force", ".env"]);
            if is_committed {
                shop.git(&["commit", "--message=Add the variables"]);
            }
            shop.colleague_pushes(&[("src/prices.sh", THEIR_RATE)]);
            assert_eq!(shop.json(&["sync", KEY, "--rebase"])["status"], "conflicts");
            shop.write(".env", "newer\n");
            shop.write("src/prices.sh", BOTH);

            let reply = shop.ok(&[&["sync", KEY], ending].concat());
            assert_has(&reply, &["in the ticket's trash: .env"]);
            assert_eq!(shop.read(".env"), "older\n");
            shop.ok(&["discard", KEY, "--restore", ".env"]);
            assert_eq!(shop.read(".env"), "newer\n");
        }
    }
}

#[test]
fn edits_that_git_is_told_to_overlook_are_kept() {
    for mark in ["--skip-worktree", "--assume-unchanged"] {
        let shop = Shop::new();
        shop.ok(&["do", KEY]);
        shop.git(&["update-index", mark, "src/prices.sh"]);
        shop.replace("src/prices.sh", "rate=10", "rate=9");
        shop.colleague_pushes(&[("src/prices.sh", &PRICES.replace("19", "20"))]);
        shop.ok(&["sync", KEY]);
        assert_eq!(shop.read("src/prices.sh"), BOTH, "{mark}");
        assert_eq!(shop.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn nothing_is_judged_or_undone_in_the_middle_of_a_git_operation() {
    for operation in ["merge", "rebase", "cherry-pick"] {
        let shop = Shop::committed();
        shop.colleague_pushes(&[("src/prices.sh", THEIR_RATE), ("billing/terms.txt", "60 days\n")]);
        shop.git(&["fetch"]);
        shop.git_into_conflict(&[operation, "origin/main"]);
        shop.write("src/prices.sh", BOTH);

        let refusal = format!("a {operation} is in progress");
        for step in [&["check"][..], &["repair", "--restore=billing/terms.txt"], &["commit"]] {
            assert_has(&shop.run(&[step, &[KEY]].concat()), &[&refusal, "`pitcrew sync SHOP-1`"]);
        }
        // A picked commit is not the base's own, so merging the base may meet the same lines again.
        while shop.json(&["sync", KEY])["status"] == "conflicts" {
            shop.write("src/prices.sh", BOTH);
        }
        assert_eq!(
            shop.json(&["check", KEY])["files_checked"],
            json!(["src/prices.sh", "tests/rate.case"])
        );
        assert_eq!(shop.read("billing/terms.txt"), "60 days\n");
    }
}

#[test]
fn a_branch_in_the_users_folder_can_be_moved_as_the_reply_says() {
    let shop = Shop::new();
    shop.project.git(&["switch", "--create", "feature/SHOP-1"]);
    shop.project.write("src/new.sh", "new=1\n");
    assert_has(
        &shop.run(&["do", KEY]),
        &["`git add --all && git commit`", "`git switch --detach`"],
    );
    shop.project.commit(&[]);
    shop.project.git(&["switch", "--detach"]);
    shop.ok(&["do", KEY]);
    assert_eq!(shop.read("src/new.sh"), "new=1\n");
}

#[test]
fn an_abort_keeps_edits_and_commits_that_are_not_the_merges() {
    let shop = Shop::committed();
    shop.colleague_pushes(&[("src/prices.sh", THEIR_RATE)]);
    shop.write("src/old.sh", "old=2\n");
    shop.git_into_conflict(&["pull", "--no-rebase", "origin", "main"]);
    shop.ok(&["sync", KEY, "--abort"]);
    assert_eq!(shop.git(&["status", "--porcelain"]), " M src/old.sh");

    assert_has(&shop.run(&["sync", KEY]), &["Conflicts"]);
    shop.write("src/prices.sh", BOTH);
    shop.git(&["commit", "--all", "--no-edit"]);
    assert_has(&shop.run(&["sync", KEY, "--abort"]), &["nothing was undone"]);
    assert_has(&shop.ok(&["sync", KEY]), &["Synced"]);
}

#[test]
fn a_rebase_keeps_what_was_edited_in_a_merge() {
    let shop = Shop::committed();
    shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
    shop.git(&["pull", "--no-rebase", "--no-commit", "origin", "main"]);
    shop.write("src/adapter.sh", "days=60\n");
    shop.git(&["add", "src/adapter.sh"]);
    shop.ok(&["sync", KEY]);
    shop.colleague_pushes(&[("billing/terms.txt", "90 days\n")]);
    assert_has(&shop.ok(&["sync", KEY, "--rebase"]), &["part of a merge commit"]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "?? src/adapter.sh");
}

#[test]
fn work_comes_back_if_the_folder_is_deleted_during_a_sync() {
    let shop = Shop::solved();
    shop.colleague_pushes(&[("src/prices.sh", THEIR_RATE)]);
    assert_has(&shop.run(&["sync", KEY]), &["Conflicts"]);
    fs::remove_dir_all(shop.path("")).unwrap();
    assert_has(&shop.ok(&["do", KEY]), &["a sync is in progress"]);
    assert_has(&shop.run(&["sync", KEY]), &["Conflicts"]);
    assert_has(&shop.read("tests/rate.case"), &["rate=9"]);
}

#[test]
fn a_new_file_follows_its_folder_and_gives_way_to_one() {
    let shop = Shop::solved();
    shop.write("billing/new.txt", "new\n");
    shop.write("src/conf", "a file\n");
    shop.git(&["add", "--all"]);
    shop.git(&["commit", "--message=Work"]);
    shop.git_in("colleague", &["mv", "billing", "invoices"]);
    shop.colleague_pushes(&[("src/conf/a.txt", "in a folder\n")]);

    let conflicts = shop.json(&["sync", KEY])["conflicts"].take();
    assert_eq!(conflicts, json!([{"path": "src/conf~HEAD", "kind": "displaced", "lines": []}]));
    fs::rename(shop.path("src/conf~HEAD"), shop.path("src/conf/b.txt")).unwrap();
    shop.ok(&["sync", KEY]);
    assert_eq!(shop.read("invoices/new.txt"), "new\n");
}
