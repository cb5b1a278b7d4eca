//! The ways in which a check saves builds and runs, and that they change no verdict.

use pitcrew_testkit::Project;
use serde_json::json;

use super::{MANIFEST, Session, states};

const TICKET: &str = "# Ship for free\n\nDone when:\n- A large order ships for free\n";

/// The logs of the ticket's runs whose names end in `kind`.
fn logs(session: &Session, kind: &str) -> Vec<String> {
    let logs = session.project.path().join(".git/pitcrew/tickets/SHOP-1/logs").read_dir().unwrap();
    let logs = logs.map(|it| it.unwrap().path()).filter(|it| it.to_str().unwrap().ends_with(kind));
    logs.map(|it| std::fs::read_to_string(it).unwrap()).collect()
}

fn with_rust_test(test: &str) -> Session {
    let session = Session::on_ticket(Project::new(&[
        (".tickets/SHOP-1.md", TICKET),
        (".gitignore", "/target\nCargo.lock\n"),
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", ""),
        ("src/main.rs", "fn main() {}\n"),
    ]));
    let program = "#![deny(warnings)]\nfn is_free(total: u8) -> bool {\n    if total == 0 {\n        return false;\n    }\n    total > 40\n}\n\nfn main() {\n    print!(\"{}\", is_free(50));\n}\n";
    session.write("src/main.rs", program);
    let start = "let mut shop = std::process::Command::new(env!(\"CARGO_BIN_EXE_shop\"));";
    session.write(
        "tests/free.rs",
        &format!("#[test]\nfn shop_1_ac1() {{\n    {start}\n    {test}\n}}\n"),
    );
    session
}

#[test]
fn stubs_and_mutants_of_compiled_code_share_one_build() {
    let mut session = with_rust_test("assert_eq!(shop.output().unwrap().stdout, b\"true\");");
    let verdict = session.call("check", json!({}));
    assert_eq!(states(&verdict), ["proven"], "{verdict:#}");
    assert!(verdict["untested"].to_string().contains("`>` to `>=`"), "{verdict:#}");
    let edited = [logs(&session, "stub.log"), logs(&session, "mutant.log")].concat();
    let with_no_build = edited.iter().filter(|log| !log.contains("Compiling")).count();
    assert_eq!(with_no_build, 3, "one stub and two conditions: {edited:#?}");
}

#[test]
fn a_switch_that_does_not_reach_the_program_makes_no_test_hollow() {
    let mut session =
        with_rust_test("assert_eq!(shop.env_clear().output().unwrap().stdout, b\"true\");");
    let verdict = session.call("check", json!({}));
    assert_eq!(states(&verdict), ["proven"], "{verdict:#}");
    assert!(!verdict["untested"].to_string().contains("`==`"), "{verdict:#}");
}

/// Each of two runs would find the other's file, or its port taken, if they were not isolated.
#[test]
#[ignore = "needs Node: `cargo xtask interop evidence` runs it"]
fn runs_that_are_made_side_by_side_do_not_meet() {
    let mut session = Session::on_ticket(Project::new(&[
        (".tickets/SHOP-1.md", TICKET),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
    ]));
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    session.write("free.js", "exports.isFree = (total) => total > 40;\n");
    let test = format!(
        "const fs = require('node:fs');
require('node:test')('SHOP-1 AC1', async () => {{
  const server = require('node:net').createServer().listen({port}, '127.0.0.1');
  const files = ['busy', process.env.HOME + '/busy'];
  files.forEach((file) => fs.mkdirSync(file));
  await new Promise((done) => setTimeout(done, 500));
  files.forEach((file) => fs.rmdirSync(file));
  server.close();
  require('./free.js').isFree(50);
}});\n"
    );
    session.write("free.test.js", &test);
    let verdict = session.call("check", json!({}));
    assert_eq!(states(&verdict), ["hollow"], "{verdict:#}");
}
