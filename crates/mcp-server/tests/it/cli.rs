use insta::assert_snapshot;
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use crate::{pitcrew, run, shop, show};

#[test]
fn a_ready_ticket_gets_a_sandbox_and_both_trees_stay_clean() {
    let project = shop().with_origin();
    insta::with_settings!({filters => [(r"about \d+", "about N")]}, {
        assert_snapshot!(run(&project, &["do", "shop-1"]), @r#"
        Router:  developer, because the criteria can be checked and nothing is open
        Ticket:  SHOP-1 "Round totals" from .tickets/SHOP-1.md: 2 criteria
        Sandbox: <temp>/sandbox-SHOP-1 on feature/SHOP-1 (created; base origin/main at <commit>)
        Rules:   AGENTS.md
        Context: src/cart.rs (whole)
        Plan:    <temp>/sandbox-SHOP-1/.mcp-plan-SHOP-1.md (about N tokens)
        Warning: no test command was found, so no criterion can be proven. Add tests that a usual runner finds, or set `checks` in .mcp-agent.json

        Next: read the plan and follow it. Edit files only under <temp>/sandbox-SHOP-1.
        "#);
    });
    project.git(&["-C", "../sandbox-SHOP-1", "add", "--all"]);
    for tree in [".", "../sandbox-SHOP-1"] {
        assert_eq!(project.git(&["-C", tree, "status", "--porcelain"]), "");
    }
}

#[test]
fn a_vague_ticket_gets_questions_and_no_sandbox() {
    let project = shop();
    assert_snapshot!(run(&project, &["do", "SHOP-2"]), @r#"
    Router:  ba, because a criterion is vague
    Ticket:  SHOP-2 "Search" from .tickets/SHOP-2.md: 2 criteria; flags: vague

    ```text
    Questions on SHOP-2:
    1. AC1 says "Search is fast". Which time or rate is meant by "fast"?
    ```

    Next: send these questions to the product owner, put the answers in the ticket, and `do SHOP-2` again. To go ahead without them, `do` it with `developer` (`--developer`).
    "#);
    assert!(!project.beside("sandbox-SHOP-2").exists());
}

#[test]
fn a_dry_run_changes_nothing() {
    let project = shop();
    assert_snapshot!(run(&project, &["do", "SHOP-1", "--dry-run", "--squad", "--json"]), @r#"
    {
      "status": "dry_run",
      "agent": "squad",
      "reason": "you asked for it",
      "ticket": {
        "key": "SHOP-1",
        "title": "Round totals",
        "origin": ".tickets/SHOP-1.md"
      },
      "readiness": {
        "criteria": [
          {
            "id": "AC1",
            "text": "Totals have two decimals"
          },
          {
            "id": "AC2",
            "text": "A negative price is rejected"
          }
        ],
        "flags": [],
        "questions": []
      },
      "warnings": []
    }
    "#);
    assert!(!project.path().join(".git/pitcrew").exists());
}

#[test]
fn inside_a_sandbox_its_ticket_resumes_with_the_checkouts_settings() {
    let project = shop();
    run(&project, &["do", "SHOP-1"]);
    project.write("../sandbox-SHOP-1/.mcp-agent.json", "broken");
    let again = run(&project, &["do", "--json", "--project", "../sandbox-SHOP-1/src"]);
    let sandbox = json!({
        "path": "<temp>/sandbox-SHOP-1", "branch": "feature/SHOP-1", "base": "main", "base_commit": "<commit>",
        "state": "resumed", "copied": [], "changed": [".mcp-agent.json"],
    });
    assert_eq!(serde_json::from_str::<Value>(&again).unwrap()["sandbox"], sandbox);
}

#[test]
fn the_saved_project_serves_where_there_is_none() {
    let project = shop();
    let outside =
        || show(&project, pitcrew(&project, &["do", "SHOP-2"]).current_dir(project.beside("home")));
    assert_snapshot!(outside(), @"
    [stderr] error: <temp>/home is not in a git repository. Name the project's folder, or run `git init` there.
    [exit 3]
    ");
    project.write(
        "../home/pitcrew/config.json",
        &json!({"version": 1, "defaultProject": project.path()}).to_string(),
    );
    assert!(outside().starts_with("Router:  ba"));
}

#[test]
fn bad_input_names_the_fix() {
    let project = shop();
    assert_snapshot!(run(&project, &["do", "../x"]), @r#"
    [stderr] error: there is no file or folder ../x. Give the path of a spec, or a key such as PROJ-142.
    [exit 3]
    "#);
    assert_snapshot!(run(&project, &["do", "SHOP-11"]), @"
    [stderr] error: there is no ticket SHOP-11. Did you mean SHOP-1? Write it in .tickets/SHOP-11.md, paste it as `text`, or set JIRA_URL.
    [exit 3]
    ");
    assert_snapshot!(run(&project, &["distill", "gone.rs"]), @"
    [stderr] error: gone.rs does not exist. Name a source file or a folder of them.
    [exit 3]
    ");
    assert!(run(&project, &["do", "SHOP-1", "--ba", "--squad"]).ends_with("[exit 64]"));
}

#[test]
fn distill_prints_skeletons() {
    assert_snapshot!(run(&shop(), &["distill", "src"]), @"
    ==> src/cart.rs
    pub fn total()->u64{L1-3}
    ");
}

#[test]
fn distill_keeps_its_order_and_says_what_it_skips() {
    let project = Project::new(&[(".gitignore", "built/\n"), ("lib/built/a.py", "x = 1\n")]);
    project.write("lib/notes.txt", "Buy clay.\n");
    project.write("lib/binary.c", "\0");
    project.write("lib/deep.cpp", &"(\n".repeat(5_000));
    for n in 0..300 {
        project.write(&format!("lib/m/{n:03}.go"), &format!("package p{n}\n"));
    }
    let printed = run(&project, &["distill", "lib"]);
    let packages =
        printed.lines().filter_map(|line| line.strip_prefix("package p")?.parse::<u32>().ok());
    assert!(packages.eq(0..300), "{printed}");
    let others = printed.lines().filter(|line| line.starts_with("==>") && !line.ends_with(".go"));
    assert_snapshot!(others.collect::<Vec<_>>().join("\n"), @"
    ==> lib/binary.c (skipped: lib/binary.c is not UTF-8 text. Save it as UTF-8.)
    ==> lib/deep.cpp (the source nests too deeply at line 4097; the limit is 4096 levels)
    ==> lib/notes.txt (skipped: it is in no known language)
    ");
}

#[test]
fn the_demo_goes_the_whole_way_with_no_git_identity() {
    let project = shop();
    let shown =
        show(&project, crate::with_rust(&project, &["demo"]).env("TMPDIR", project.beside("home")));
    let story =
        ["scripted", "1 hollow", "1 proven", "Committed as", "Router:  ba", "evidence.html"];
    assert!(
        story.iter().try_fold(&*shown, |rest, step| Some(rest.split_once(step)?.1)).is_some(),
        "{shown}"
    );
    assert!(!shown.contains("[stderr]"), "{shown}");
}
