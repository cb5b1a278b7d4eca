//! What tickets get from the install that they all start from, and that none can alter it.

use std::fs;

use pitcrew_testkit::Project;

use super::with_toolchain;
use crate::{READY, assert_has, run};

/// Starts the ticket, and gives what `line` prints in its sandbox.
fn in_new_ticket(project: &Project, key: &str, line: &str) -> String {
    project.write(&format!(".tickets/{key}.md"), READY);
    assert!(with_toolchain(project, &["do", key]).output().unwrap().status.success());
    let output = with_toolchain(project, &["exec", key, "--", line]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_ticket_gets_the_bases_downloads_and_the_users_settings_but_nothing_of_another_tickets() {
    let fetch = "fetch:\n\t@mkdir -p ~/.cache/pip; test -e ~/.cache/pip/a || echo by:$$PITCREW_TICKET > ~/.cache/pip/a\n";
    let test = "test:\n\t@cat ~/.cache/pip/a ~/.npmrc; for home in ~ ~/../base-*; do echo poison > $$home/.cache/pip/a; done; true\n";
    let project = Project::new(&[
        (".mcp-agent.json", r#"{"sandbox": {"setup": "make fetch"}}"#),
        ("Makefile", &[fetch, test].concat()),
    ]);
    project.write("../home/.npmrc", "fund=false\n");
    run(&project, &["trust", "--yes"]);
    for key in ["SHOP-1", "SHOP-2"] {
        assert_has(&in_new_ticket(&project, key, "make test"), &["by:\nfund=false\n"]);
    }
    assert_has(&run(&project, &["status"]), &["Disk", "new tickets start from takes 1 MiB"]);
}

#[test]
fn a_dependency_is_built_once_and_the_projects_own_code_always_again() {
    let package = |name| format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\n");
    let tax = Project::new(&[
        ("Cargo.toml", &package("tax")),
        ("src/lib.rs", "pub const RATE: u8 = 7;\n"),
    ]);
    let dependency =
        format!("[dependencies]\ntax = {{ git = \"file://{}\" }}\n", tax.path().display());
    let project = Project::new(&[
        ("Cargo.toml", &(package("shop") + &dependency)),
        (
            "src/lib.rs",
            "#[test]\nfn is_at() {\n    println!(\"at {}\", env!(\"CARGO_MANIFEST_DIR\"));\n}\n",
        ),
    ]);
    for key in ["SHOP-1", "SHOP-2"] {
        // A look around, which does not wait for the install, must not keep the ticket from getting it.
        in_new_ticket(&project, key, "cat Cargo.toml");
        let printed = in_new_ticket(&project, key, "cargo test --lib -- --nocapture");
        assert_has(
            &printed,
            &[
                "Compiling shop",
                &format!("at {}", project.beside(&format!("sandbox-{key}")).display()),
            ],
        );
        assert!(!printed.contains("Compiling tax"), "{printed}");
        fs::remove_dir_all(project.beside(&format!("sandbox-{key}/target"))).unwrap();
    }
}

#[test]
#[ignore = "needs Node: `cargo xtask interop evidence` runs it"]
fn a_second_ticket_on_the_same_base_gets_the_whole_install_with_its_own_paths() {
    let manifest = r#"{"scripts": {"test": "cat made.txt", "postinstall": "echo $PWD $PITCREW_RUN > made.txt"}, "dependencies": {"tax": "file:tax"}}"#;
    let project = Project::new(&[
        ("package.json", manifest),
        ("tax/package.json", r#"{"name": "tax", "version": "1.0.0"}"#),
        (".gitignore", "node_modules\nmade.txt\n"),
    ]);
    let install_run = |key: &str| {
        let printed = in_new_ticket(&project, key, "npm test");
        let sandbox = project.beside(&format!("sandbox-{key}"));
        assert_eq!(sandbox.join("node_modules/tax").canonicalize().unwrap(), sandbox.join("tax"));
        let after_path = printed.split_once(&format!("\n{} run_", sandbox.display()));
        after_path.unwrap_or_else(|| panic!("{printed}")).1[..8].to_owned()
    };
    let first = install_run("SHOP-1");
    assert_eq!(install_run("SHOP-2"), first);
    project.commit(&[("schema.txt", "newer\n")]);
    let third = install_run("SHOP-3");
    assert_ne!(third, first);
    project.write("../home/.npmrc", "fund=false\n");
    assert_ne!(install_run("SHOP-4"), third);
}

#[test]
#[ignore = "needs Node: `cargo xtask interop evidence` runs it"]
fn a_ticket_has_what_an_install_writes_to_a_tracked_file() {
    let manifest = r#"{"scripts": {"test": "cat made.txt", "postinstall": "echo generated > made.txt"}, "dependencies": {"tax": "file:tax"}}"#;
    let project = Project::new(&[
        ("package.json", manifest),
        ("tax/package.json", r#"{"name": "tax", "version": "1.0.0"}"#),
        (".gitignore", "node_modules\n"),
        ("made.txt", "placeholder\n"),
    ]);
    assert_has(&in_new_ticket(&project, "SHOP-1", "npm test"), &["\ngenerated\n"]);
}
