//! `clean` deletes only what can be had again.

use std::fs;
use std::time::{Duration, SystemTime};

use super::{KEY, Shop};
use crate::assert_has;

fn merged() -> Shop {
    let shop = Shop::committed();
    shop.colleague_squashes("feature/SHOP-1");
    shop
}

#[test]
fn what_a_person_made_goes_to_the_trash_as_the_preview_says() {
    let shop = merged();
    shop.project.write(".env", "PORT=1\n");
    shop.project.write("build/same.txt", "same\n");
    shop.write("build/same.txt", "same\n");
    shop.write(".env", "PORT=2\n");
    shop.write("src/build/idea.sh", "an idea\n");
    shop.write("node_modules/left/index.js", "installed\n");
    shop.write("node_modules/.package-lock.json", "{}\n");
    shop.write("node_modules/left/fix.js", "a patch\n");
    let patch = fs::File::open(shop.path("node_modules/left/fix.js")).unwrap();
    patch.set_modified(SystemTime::now() + Duration::from_secs(1)).unwrap();
    shop.write(".mcp-plan-SHOP-1.md", &(shop.read(".mcp-plan-SHOP-1.md") + "A note.\n"));

    let lists = [
        "To the trash: .env, node_modules/left/fix.js, src/build, .mcp-plan-SHOP-1.md\n",
        "Deleted, since it can be had again: build, node_modules\n",
    ];
    assert_has(&shop.ok(&["clean"]), &lists);
    assert!(shop.trash().is_empty());
    assert_has(&shop.ok(&["clean", "--yes"]), &lists);
    assert!(!shop.path("").exists());
    assert_has(&shop.trash().concat(), &["PORT=2", "an idea", "a patch", "A note."]);

    shop.ok(&["do", KEY]);
    shop.ok(&["discard", KEY, "--restore", ".env"]);
    assert_eq!(shop.read(".env"), "PORT=2\n");
}

#[test]
fn a_nested_worktree_and_overlooked_edits_keep_the_sandbox() {
    let shop = merged();
    shop.git(&["worktree", "add", "--detach", "node_modules/idea"]);
    for options in [&[][..], &["--abandon"]] {
        assert_has(
            &shop.ok(&[&["clean", KEY, "--yes"], options].concat()),
            &["kept", "another worktree"],
        );
    }
    shop.git(&["worktree", "remove", "node_modules/idea"]);

    shop.git(&["update-index", "--skip-worktree", "src/old.sh"]);
    shop.write("src/old.sh", "old=2\n");
    assert_has(&shop.ok(&["clean", "--yes"]), &["kept", "Not committed: src/old.sh"]);
    assert_eq!(shop.read("src/old.sh"), "old=2\n");
}

#[test]
fn an_abandoned_ticket_can_be_taken_up_again() {
    let shop = Shop::committed();
    shop.write("src/new.sh", "new=1\n");
    shop.write(".env", "PORT=2\n");
    shop.git(&["rm", "src/old.sh"]);
    assert_has(&shop.run(&["clean", "--abandon", "--yes"]), &["<KEY>", "[exit"]);
    assert_has(&shop.ok(&["clean", KEY, "--abandon"]), &["to abandon", "src/new.sh, src/old.sh"]);
    assert!(shop.path("").exists());

    let saved = "refs/pitcrew/abandoned/SHOP-1/1";
    assert_has(&shop.ok(&["clean", KEY, "--abandon", "--yes"]), &["removed", saved]);
    assert_eq!(shop.json(&["status"])["tickets"][0]["stage"], "abandoned");
    shop.project.git(&["gc", "--prune=now"]);

    assert_has(&shop.ok(&["do", KEY]), &["is back in the sandbox"]);
    assert_eq!(shop.git(&["status", "--porcelain"]), " D src/old.sh\n?? src/new.sh");
    assert_has(&shop.read("src/prices.sh"), &["rate=9"]);
    assert_has(&shop.trash().concat(), &["PORT=2"]);
}

#[test]
fn a_ticket_that_is_abandoned_during_a_sync_comes_back_as_it_was_before() {
    let shop = Shop::committed();
    shop.replace("src/prices.sh", "vat=19", "vat=19\nmine=1");
    shop.write("src/new.sh", "new=1\n");
    let before = shop.read("src/prices.sh");
    shop.colleague_pushes(&[("src/prices.sh", "rate=11\n"), ("src/theirs.sh", "theirs=1\n")]);
    assert_has(&shop.run(&["sync", KEY]), &["set aside"]);
    assert_has(&shop.ok(&["clean", KEY, "--abandon", "--yes"]), &["src/new.sh"]);
    shop.ok(&["do", KEY]);
    assert_eq!(shop.git(&["status", "--porcelain"]), " M src/prices.sh\n?? src/new.sh");
    assert_eq!(shop.read("src/prices.sh"), before);
}

#[test]
fn a_read_only_folder_goes_to_the_trash_and_comes_back_as_it_was() {
    let shop = merged();
    shop.write("build/go.mod", "module shop\n");
    let mut read_only = fs::metadata(shop.path("build")).unwrap().permissions();
    read_only.set_readonly(true);
    fs::set_permissions(shop.path("build"), read_only).unwrap();

    shop.ok(&["clean", "--yes"]);
    assert!(!shop.path("").exists());
    shop.ok(&["do", KEY]);
    shop.ok(&["discard", KEY, "--restore", "build"]);
    assert_eq!(shop.read("build/go.mod"), "module shop\n");
    assert!(fs::metadata(shop.path("build")).unwrap().permissions().readonly());
    shop.ok(&["discard", KEY, "build/go.mod"]);
    assert!(!shop.path("build/go.mod").exists());
}
