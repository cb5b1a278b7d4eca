//! What tools need from the user's home, and find in the run's own.

use std::fs;

use super::{exec, printed, sandboxed, with_toolchain};
use crate::{assert_has, run, show};

#[test]
fn downloads_are_found_and_cannot_be_changed() {
    let script = r#"
        cd ~/.cache
        cat ms-playwright/chromium-1/chrome puppeteer/chrome/linux-1/chrome node/corepack/v1/pnpm/9/pnpm
        (echo x >> ms-playwright/chromium-1/chrome) 2>/dev/null && echo changed
        mkdir ms-playwright/chromium-2 puppeteer/chrome/linux-2 node/corepack/v1/pnpm/10 && echo added
        echo mine >> pre-commit/db.db; cat pre-commit/db.db
        cat "$OLDPWD/../home/.cache/pre-commit/patch1" 2>/dev/null
        echo "[$PUPPETEER_CACHE_DIR$PNPM_HOME]"
    "#;
    let project = sandboxed(script, &[]);
    for (file, content) in [
        (".cache/ms-playwright/chromium-1/chrome", "playwright\n"),
        ("moved/chrome/linux-1/chrome", "puppeteer\n"),
        (".cache/node/corepack/v1/pnpm/9/pnpm", "corepack\n"),
        (".cache/pre-commit/db.db", "users\n"),
        (".cache/pre-commit/patch1", "another project's work\n"),
    ] {
        project.write(&format!("../home/{file}"), content);
    }
    let mut command = with_toolchain(&project, &["exec", "SHOP-1", "--", "make test"]);
    command.env("PUPPETEER_CACHE_DIR", project.beside("home/moved")).env("PNPM_HOME", "/pnpm");
    let expected = "\nplaywright\npuppeteer\ncorepack\nadded\nusers\nmine\n[]\n";
    assert_has(&show(&project, &mut command), &[expected]);
    assert_eq!(project.read("../home/.cache/pre-commit/db.db"), "users\n");
}

#[test]
fn a_test_makes_a_repository_as_the_user_would() {
    let script = "cd $TMPDIR; git init -q; git commit -q --allow-empty -m x; git log --format='%an %D'
                  git config credential.helper; echo done > /dev/stdout; head -c1 /dev/urandom > /dev/null";
    let project = sandboxed(script, &[]);
    project.write(
        "../home/.gitconfig",
        "[init]\ndefaultBranch = trunk\n[credential]\nhelper = store\n",
    );
    assert_eq!(printed(&exec(&project, &[], "make test")), "Test HEAD -> trunk\ndone");
}

/// Yarn reads every `.npmrc` above a project, and stops at one that it may not read.
#[test]
fn a_login_in_a_folder_above_the_sandbox_reads_as_empty() {
    let project = sandboxed("cat ../.yarnrc ../../.npmrc && cat ~/.npmrc", &[]);
    project.write("../home/.npmrc", "cache=/mine\nfund=false\n//example.com/:_authToken=made-up\n");
    project.write("../home/src/.yarnrc", "plain true\n");
    project.write(".mcp-agent.json", r#"{"sandbox": {"dir": "~/src/{key}"}}"#);
    project.write(".tickets/SHOP-2.md", crate::READY);
    run(&project, &["do", "SHOP-2"]);
    let reply = run(&project, &["exec", "SHOP-2", "--", "make test"]);
    assert_has(&reply, &["Passed", "text\nplain true\nfund=false\n`"]);
}

#[test]
fn a_long_temp_folder_leaves_room_for_a_socket() {
    let project = sandboxed("test ${#TMPDIR} -lt 60", &[]);
    let long = project.beside(&"long".repeat(25));
    fs::create_dir(&long).unwrap();
    let mut command = with_toolchain(&project, &["exec", "SHOP-1", "--", "git add . && make test"]);
    assert_has(&show(&project, command.env("TMPDIR", long)), &["Passed"]);
}

#[test]
fn an_install_may_set_git_config_that_is_then_thrown_away() {
    let setup = "git config core.hooksPath .hooks && git config core.hooksPath > seen";
    let settings = serde_json::json!({"sandbox": {"setup": setup}}).to_string();
    let project = sandboxed("cat seen", &[(".mcp-agent.json", &settings)]);
    run(&project, &["trust"]);
    assert_eq!(printed(&exec(&project, &[], "make test")), ".hooks");
    assert!(!project.read(".git/config").contains("hooksPath"));
}
