//! Kinds of repository, each from `do` to `clean` with the real programs.

use std::fs;

use pitcrew_testkit::Project;
use serde_json::json;

use super::{KEY, PRICES, Shop};
use crate::assert_has;

/// Takes the solved ticket through both kinds of sync to its merge. Its control runs must all work.
#[track_caller]
fn finish(shop: &Shop) {
    shop.colleague_pushes(&[("src/prices.sh", &PRICES.replace("19", "20"))]);
    assert!(!shop.ok(&["sync", KEY]).contains("Warning"));
    shop.prove_and_commit(KEY);
    assert_has(&shop.publish(KEY), &["opened the draft"]);

    shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
    assert_has(&shop.ok(&["sync", KEY, "--rebase"]), &["Synced"]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    shop.prove_and_commit(KEY);
    assert_eq!(shop.json(&["check", KEY])["known_failures"], json!([]));
    assert_has(&shop.publish(KEY), &["brought up to date"]);
    assert_eq!(shop.json(&["status"])["tickets"][0]["stage"], "published");

    shop.git_in("colleague", &["pull", "--ff-only", "origin", "feature/SHOP-1"]);
    shop.git_in("colleague", &["push", "origin", "main"]);
    assert_has(&shop.ok(&["clean", "--yes"]), &["removed"]);
    assert!(!shop.path("").exists());
}

/// Makes the repository `name` beside the project.
fn library(project: &Project, name: &str, content: &str) {
    let folder = format!("../{name}");
    project.git(&["init", "--initial-branch=main", &folder]);
    project.write(&format!("{folder}/version"), content);
    project.git(&["-C", &folder, "add", "--all"]);
    project.git(&["-C", &folder, "commit", "--message=A version"]);
}

/// `src/lib` is a submodule that has one of its own, and the tests need both.
fn with_submodules() -> Shop {
    Shop::prepared(|project| {
        project.git(&["config", "--global", "protocol.file.allow", "always"]);
        library(project, "inner", "inner 1\n");
        library(project, "lib", "1\n");
        let [inner, lib] = ["inner", "lib"].map(|it| project.beside(it).display().to_string());
        project.git(&["-C", "../lib", "submodule", "add", &inner, "inner"]);
        project.git(&["-C", "../lib", "commit", "--message=Add inner"]);
        project.git(&["submodule", "add", &lib, "src/lib"]);
        project.git(&["submodule", "update", "--init", "--recursive"]);
        project.commit(&[("tests/lib.case", "has its library:src/lib/inner/version:inner\n")]);
    })
}

#[test]
fn submodules_come_from_the_checkout_and_follow_the_base() {
    let shop = with_submodules();
    let [lib, away] = ["lib", "away"].map(|it| shop.project.beside(it));
    fs::rename(&lib, &away).unwrap();
    assert!(!shop.ok(&["do", KEY]).contains("submodule"));
    fs::rename(&away, &lib).unwrap();
    shop.solve();

    library(&shop.project, "lib", "2\n");
    shop.git_in("colleague", &["submodule", "update", "--init", "--remote"]);
    shop.colleague_pushes(&[]);
    shop.git(&["pull", "--no-recurse-submodules", "origin", "main"]);
    assert_has(&shop.run(&["check", KEY]), &["submodule-behind", "`pitcrew sync`"]);
    shop.ok(&["sync", KEY]);
    assert_eq!(shop.read("src/lib/version"), "2\n");
    finish(&shop);
}

#[test]
fn a_checkout_with_no_submodule_filled_gets_them_in_the_sandbox() {
    let shop = with_submodules();
    shop.project.git(&["submodule", "deinit", "--all"]);
    shop.ok(&["do", KEY]);
    assert_eq!(shop.read("src/lib/inner/version"), "inner 1\n");
}

#[test]
fn work_in_a_submodule_counts_once_it_is_pushed() {
    let shop = with_submodules();
    shop.ok(&["do", KEY]);
    shop.write("src/lib/version", "2\n");
    shop.write("tests/two.case", "SHOP-1 AC1 is newer:src/lib/version:2\n");
    assert_has(&shop.run(&["check", KEY]), &["hidden-file", "src/lib/version"]);

    shop.git(&["-C", "src/lib", "commit", "--all", "--message=Two"]);
    assert_has(&shop.run(&["check", KEY]), &["submodule-unpushed"]);
    assert_has(&shop.ok(&["clean", KEY, "--abandon", "--yes"]), &["kept", "submodule"]);
    shop.git(&["-C", "src/lib", "push", "origin", "HEAD:refs/heads/two"]);
    shop.prove_and_commit(KEY);
}

#[test]
fn a_sparse_checkout_gets_new_folders_and_is_held_to_all_tests() {
    let shop = Shop::prepared(|project| {
        let make = "test:\n\t@test ! -d billing || grep -q old=1 src/old.sh\n\t@sh tests/run.sh\n";
        project.commit(&[("Makefile", make)]);
        project.git(&["sparse-checkout", "set", "--sparse-index", "src", "tests", ".tickets"]);
    });
    shop.ok(&["do", KEY]);
    assert!(!shop.path("billing").exists());
    shop.solve();
    shop.write("src/old.sh", "old=2\n");
    assert_has(
        &shop.run(&["check", KEY]),
        &["fails with the files that the sparse checkout leaves out"],
    );

    shop.write("src/old.sh", "old=1\n");
    shop.write("notes/rate.txt", "Nine\n");
    shop.write("tests/notes.case", "is noted:notes/rate.txt:Nine\n");
    shop.ok(&["check", KEY, "--widen=notes/rate.txt", "--reason=It explains the rate."]);
    finish(&shop);
    assert_eq!(shop.project.read("../colleague/notes/rate.txt"), "Nine\n");
}

#[test]
fn a_fork_takes_its_base_and_issues_from_upstream_and_sends_the_pull_request_there() {
    let shop = Shop::new();
    let git = |arguments: &[&str]| shop.project.git(arguments);
    git(&["clone", "--bare", "../origin.git", "../fork.git"]);
    git(&["remote", "remove", "origin"]);
    for (remote, owner, folder) in
        [("origin", "me", "fork.git"), ("upstream", "acme", "origin.git")]
    {
        let url = format!("https://github.example/{owner}/shop.git");
        git(&["remote", "add", remote, &url]);
        git(&["config", &format!("url.{}.insteadOf", shop.project.beside(folder).display()), &url]);
    }
    shop.colleague_pushes(&[("billing/terms.txt", "60 days\n")]);
    let body = "In `src/prices.sh`.\n\nDone when:\n- The price is changed";
    shop.github.hub().issues.push(json!({"number": 7, "title": "Change a price", "body": body}));
    let run = |arguments: &[&str]| {
        crate::show(&shop.project, shop.command(arguments).env_remove("GITHUB_REPOSITORY"))
    };

    assert_has(&run(&["do", "GH-7"]), &["base upstream/main", "the branch goes to origin"]);
    assert_eq!(shop.project.read("../sandbox-GH-7/billing/terms.txt"), "60 days\n");
    shop.project.write("../sandbox-GH-7/src/prices.sh", &PRICES.replace("10", "9"));
    shop.project
        .write("../sandbox-GH-7/tests/rate.case", "GH-7 AC1 is lower:src/prices.sh:rate=9\n");
    shop.prove_and_commit("GH-7");
    assert_has(&run(&["publish", "GH-7", "--target=pr", "--no-dry-run"]), &["opened the draft"]);
    assert_eq!(shop.github.hub().pulls[0]["head"]["repo"]["full_name"], "me/shop");
    assert_eq!(shop.git_in("origin.git", &["branch", "--list", "feature/*"]), "");

    shop.colleague_squashes("feature/GH-7");
    assert_has(&run(&["clean", "--yes"]), &["removed"]);
    git(&["config", "pitcrew.remote", "origin"]);
    assert_has(&run(&["do", KEY, "--developer"]), &["base origin/main"]);
}

#[test]
#[ignore = "needs Git LFS: `cargo xtask interop git`"]
fn git_lfs_files_are_checked_and_pushed_with_their_content() {
    let shop = Shop::prepared(|project| {
        project.git(&["lfs", "install"]);
        project.git(&["lfs", "track", "*.png"]);
        project.commit(&[
            ("src/old.png", "old pixels"),
            ("tests/old.case", "has a logo:src/old.png:pixels\n"),
        ]);
    });
    shop.ok(&["do", KEY]);
    shop.solve();
    shop.write("src/new.png", "new pixels");
    shop.write("tests/new.case", "has a new logo:src/new.png:pixels\n");
    let stored =
        || pitcrew_testkit::files_under(&shop.project.path().join(".git/lfs/objects")).len();
    shop.ok(&["status"]);
    assert_eq!(stored(), 1);
    finish(&shop);
    assert_eq!(shop.project.read("../colleague/src/new.png"), "new pixels");
    assert_has(&shop.git_in("colleague", &["show", "HEAD:src/new.png"]), &["oid sha256:"]);
}

#[test]
#[ignore = "needs git-crypt: `cargo xtask interop git`"]
fn git_crypt_files_are_plain_in_the_sandbox_and_encrypted_in_the_commit() {
    let shop = Shop::prepared(|project| {
        project.git(&["crypt", "init"]);
        project.commit(&[
            (".gitattributes", "*.hush filter=git-crypt diff=git-crypt\n"),
            ("src/old.hush", "old words\n"),
            ("tests/old.case", "reads it:src/old.hush:words\n"),
        ]);
    });
    shop.ok(&["do", KEY]);
    assert_eq!(shop.read("src/old.hush"), "old words\n");
    shop.solve();
    shop.write("src/new.hush", "new words\n");
    shop.write("tests/new.case", "reads the new one:src/new.hush:words\n");
    finish(&shop);
    assert!(
        fs::read(shop.project.beside("colleague/src/new.hush")).unwrap().starts_with(b"\0GITCRYPT")
    );
    assert!(shop.project.path().join(".git/git-crypt/keys/default").is_file());
}

#[test]
#[ignore = "needs git 2.46: `cargo xtask interop git`"]
fn a_reftable_repository_works_like_any_other() {
    let shop = Shop::prepared(|project| {
        // Some versions of git cannot carry the logs of refs over.
        fs::remove_dir_all(project.path().join(".git/logs")).unwrap();
        project.git(&["refs", "migrate", "--ref-format=reftable"]);
    });
    assert!(shop.project.path().join(".git/reftable").is_dir());
    shop.ok(&["do", KEY]);
    shop.solve();
    finish(&shop);
}

#[test]
#[ignore = "needs Git LFS: `cargo xtask interop git`"]
fn a_conflict_in_git_lfs_is_about_the_whole_file() {
    let shop = Shop::prepared(|project| {
        project.git(&["lfs", "install"]);
        project.git(&["lfs", "track", "*.png"]);
        project.commit(&[("src/logo.png", "old")]);
    });
    shop.ok(&["do", KEY]);
    shop.write("src/logo.png", "ours");
    shop.git(&["commit", "--all", "--message=Work"]);
    shop.colleague_pushes(&[("src/logo.png", "theirs")]);
    for _ in 0..2 {
        assert_eq!(shop.json(&["sync", KEY])["conflicts"][0]["kind"], "whole_file");
        assert_eq!(shop.read("src/logo.png"), "ours");
    }
    shop.write("src/logo.png", "both");
    assert_has(&shop.ok(&["sync", KEY]), &["Synced"]);
}

#[test]
fn files_in_a_submodule_that_is_not_filled_go_to_the_trash() {
    let shop = with_submodules();
    shop.ok(&["do", KEY]);
    shop.git(&["submodule", "deinit", "--all"]);
    shop.write("src/lib/patch.txt", "a patch\n");
    assert_has(
        &shop.ok(&["clean", KEY, "--abandon", "--yes"]),
        &["To the trash: src/lib/patch.txt"],
    );
}
