//! Files that no commit has: ignored ones, by-products, and those that a restore has replaced.

use std::fs;
use std::process::Stdio;

use pitcrew_testkit::files_under;
use serde_json::json;

use super::{KEY, PRICES, Shop};
use crate::{assert_has, eventually};

fn whole_runs(shop: &Shop) -> usize {
    shop.project.read(".git/pitcrew/audit.jsonl").matches(r#""kind":"run","name":"check""#).count()
}

#[test]
fn a_pass_holds_in_a_fresh_clone() {
    let shop = Shop::solved();
    shop.write("src/build/rates.json", "{\"low\": 9}\n");
    shop.write("tests/rates.case", "has rates:src/build/rates.json:low\n");
    for _ in 0..2 {
        assert_has(
            &shop.run(&["check", KEY]),
            &["hidden-file", "\"has rates\"", "src/build/rates.json"],
        );
    }
    // Its removal changes no snapshot, and must not bring an earlier pass back.
    shop.ok(&["discard", KEY, "src/build"]);
    assert_has(&shop.run(&["check", KEY]), &["check-failed"]);

    shop.ok(&["discard", KEY, "--restore", "src/build"]);
    shop.git(&["add", "--force", "src/build/rates.json"]);
    shop.write("build/notes.txt", "Not needed.\n");
    assert_has(&shop.ok(&["check", KEY]), &["no commit will have build/notes.txt"]);
    shop.ok(&["commit", KEY]);
    assert_has(&shop.git(&["show", "--stat"]), &["src/build/rates.json"]);
}

#[test]
fn a_local_file_counts_as_the_checkout_has_it() {
    let shop = Shop::prepared(|project| {
        project.commit(&[
            (".worktreeinclude", ".env\n"),
            ("tests/env.case", "has a port:.env:PORT\n"),
        ]);
        project.write(".env", "PORT=1\n");
    });
    shop.ok(&["do", KEY]);
    shop.solve();
    assert!(!shop.ok(&["check", KEY]).contains("Warning"));
    shop.write(".env", "PORT=1\nRATE=9\n");
    shop.write("tests/new.case", "has a rate:.env:RATE\n");
    assert_has(&shop.run(&["check", KEY]), &["hidden-file", "\"has a rate\"", ".env"]);
}

#[test]
fn what_the_commands_make_is_learnt_once() {
    let make = "test:\n\t@mkdir -p build logs; date >build/out.txt; date +%N >logs/run-$$$$.txt; sh tests/run.sh\n";
    let shop = Shop::prepared(|project| _ = project.commit(&[("Makefile", make)]));
    shop.ok(&["do", KEY]);
    shop.solve();
    let runs = ["one", "two"].map(|word| {
        let before = whole_runs(&shop);
        shop.write("src/old.sh", &format!("old={word}\n"));
        let verdict = shop.json(&["check", KEY]);
        assert_eq!(
            (&verdict["status"], &verdict["warnings"]),
            (&json!("passed"), &json!(null)),
            "{verdict:#}"
        );
        assert!(verdict["left_out"][0].as_str().unwrap().starts_with("logs/run-"));
        whole_runs(&shop) - before
    });
    // The second check also knows the three runs on the base.
    assert_eq!(runs[1], runs[0] - 4);

    shop.ok(&["commit", KEY]);
    shop.colleague_squashes("feature/SHOP-1");
    assert_has(&shop.ok(&["clean", "--yes"]), &["removed", "To the trash: logs/run-"]);
}

#[test]
fn a_file_that_is_saved_during_a_check_is_part_of_the_change() {
    let shop = Shop::prepared(|project| {
        let go = project.beside("go");
        let wait = format!(
            "mkdir -p build; touch build/started; until test -e {}; do sleep 0.05; done",
            go.display()
        );
        project.commit(&[("Makefile", &format!("test:\n\t@{wait}; sh tests/run.sh\n"))]);
    });
    shop.ok(&["do", KEY]);
    shop.solve();
    let mut check = shop.command(&["check", KEY]).stdout(Stdio::null()).spawn().unwrap();
    eventually(|| shop.path("build/started").exists());
    shop.write("src/reports/sales.json", "{}\n");
    shop.project.write("../go", "");
    assert!(check.wait().unwrap().success());
    assert_has(
        &shop.json(&["commit", KEY])["files_changed"].to_string(),
        &["src/reports/sales.json"],
    );
}

#[test]
fn a_restore_is_undone_in_one_step_with_or_without_a_ticket() {
    for (folder, key) in [("sandbox-SHOP-1", &[KEY][..]), ("project", &[])] {
        let shop = Shop::new();
        shop.ok(if key.is_empty() { &["matrix", "next", "Lower the rate"] } else { &["do", KEY] });
        let path = |name: &str| shop.project.beside(folder).join("src").join(name);
        let contents =
            || ["prices.sh", "new one.sh", "old.sh"].map(|it| fs::read_to_string(path(it)).ok());
        fs::write(path("prices.sh"), "edited\n").unwrap();
        fs::write(path("new one.sh"), "new\n").unwrap();
        fs::remove_file(path("old.sh")).unwrap();
        let edited = contents();

        let restore = [
            "repair",
            "--restore=src/prices.sh",
            "--restore=src/new one.sh",
            "--restore=src/old.sh",
        ];
        let reply = shop.ok(&[&restore[..], key].concat());
        assert_eq!(contents(), [Some(PRICES.into()), None, Some("old=1\n".into())]);

        let (_, advice) = reply.split_once("`pitcrew discard").unwrap();
        let line = format!("\"$0\" discard{}", advice.split('`').next().unwrap());
        let undo =
            shop.project.command("sh").args(["-c", &line, env!("CARGO_BIN_EXE_pitcrew")]).output();
        assert!(undo.as_ref().unwrap().status.success(), "{undo:?}");
        assert_eq!(contents(), edited);
    }
}

#[test]
fn status_stores_nothing() {
    let shop = Shop::solved();
    shop.colleague_pushes(&[("src/prices.sh", "rate=11\n")]);
    shop.project.git(&["fetch"]);
    let objects = || files_under(&shop.project.path().join(".git/objects"));
    let before = objects();
    assert_has(&shop.ok(&["status"]), &["unchecked", "conflicts"]);
    shop.ok(&["clean"]);
    assert_eq!(objects(), before);
}

#[test]
fn a_review_shows_no_line_of_a_key_wherever_a_hunk_starts() {
    let key = |word: &str| {
        let body: String = (0..70).map(|line| format!("{word}{line}\n")).collect();
        format!(
            "key='-----BEGIN RSA {0} KEY-----\n{body}-----END RSA {0} KEY-----'\nafter=1\n",
            "PRIVATE"
        )
    };
    let shop = Shop::prepared(|project| {
        project.commit(&[("src/edited.sh", &key("Body")), ("src/removed.sh", &key("Body"))]);
    });
    shop.ok(&["do", KEY]);
    shop.write("src/new.sh", &("a=1\n".repeat(54) + &key("Body")));
    shop.write(
        "src/edited.sh",
        &key("Body").replace("after=1", "after=2").replace("Body30", "Body!"),
    );
    shop.write("src/removed.sh", "after=1\n");
    let review = shop.run(&["review", KEY]) + &shop.run(&["review", KEY, "--json"]);
    assert!(review.contains("+after=2") && !review.contains("Body"), "{review}");
}

#[test]
fn neither_a_folders_name_nor_a_copy_in_the_checkout_excuses_a_file() {
    for file in ["node_modules/rate/index.js", "src/rates.csv"] {
        let shop = Shop::solved();
        shop.project.write(".git/info/exclude", "*.csv\n");
        shop.project.write(file, "low\n");
        shop.write(file, "low\n");
        shop.write("tests/rates.case", &format!("has rates:{file}:low\n"));
        assert_has(&shop.run(&["check", KEY]), &["hidden-file", file]);
    }
}
