use pitcrew_testkit::{Client, Project};
use serde_json::{Value, json};

use super::Chat;
use crate::{READY, assert_has, pitcrew, run, shop, show};

fn json(project: &Project, arguments: &[&str]) -> Value {
    serde_json::from_str(&run(project, &[arguments, &["--json"]].concat())).unwrap()
}

#[test]
fn status_follows_a_ticket_and_is_coloured_only_when_asked() {
    let project = shop();
    assert_has(&run(&project, &["status"]), &["No ticket"]);
    run(&project, &["do", "SHOP-1"]);
    run(&project, &["do", "SHOP-2"]);
    let stage = || json(&project, &["status", "shop-1"])["tickets"][0]["stage"].take();
    assert_eq!(stage(), "planned");
    project.write("../sandbox-SHOP-1/src/cart.rs", "// One.\n");
    assert_eq!(stage(), "unchecked");
    run(&project, &["check", "SHOP-1"]);
    assert_eq!(
        run(&project, &["status"]),
        "Ticket  Stage         Evidence  Disk   PR  Title         Next\n\
         SHOP-1  needs repair  0 of 2    1 MiB  -   Round totals  pitcrew repair SHOP-1\n\
         SHOP-2  not begun     -         -      -   Search        do SHOP-2, once its questions are answered\n"
    );
    let forced = || pitcrew(&project, &["status"]);
    assert_has(&show(&project, forced().env("CLICOLOR_FORCE", "1")), &["\x1b[33mneeds repair"]);
    assert!(
        !show(&project, forced().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).contains('\x1b')
    );
    std::fs::remove_dir_all(project.beside("sandbox-SHOP-1")).unwrap();
    assert_eq!(stage(), "lost");
}

#[test]
fn clean_removes_what_is_merged_in_any_way_and_nothing_else() {
    let project = shop().with_origin();
    let names = ["MERGED", "SQUASHED", "MORE", "DIRTY", "PUSHED", "LOCAL", "FRESH"];
    let git = |name: &str, arguments: &[&str]| {
        project.git(&[&["-C", &format!("../sandbox-{name}-1")], arguments].concat())
    };
    let commit = |name: &str, text: &str| {
        project.write(&format!("../sandbox-{name}-1/{name}.txt"), text);
        git(name, &["add", "--all"]);
        git(name, &["commit", "--message=Work"]);
    };
    for name in names {
        project.write(&format!(".tickets/{name}-1.md"), READY);
        run(&project, &["do", &format!("{name}-1")]);
        ["one\n", "two\n"].iter().filter(|_| name != "FRESH").for_each(|text| commit(name, text));
    }
    project.git(&["merge", "--no-ff", "--message=Merge", "feature/MERGED-1"]);
    for name in ["SQUASHED", "MORE", "DIRTY"] {
        project.git(&["merge", "--squash", &format!("feature/{name}-1")]);
        project.commit(&[]);
    }
    project.commit(&[("SQUASHED.txt", "changed again since\n")]);
    project.git(&["push", "origin", "main", "feature/PUSHED-1"]);
    commit("MORE", " two\n");
    git("FRESH", &["merge", "--ff-only", "main"]);
    project.write("../sandbox-DIRTY-1/notes.txt", "Mine");
    project.git(&["worktree", "add", "../sandbox-OWN-1"]);
    run(&project, &["exec", "MERGED-1", "--", "ls"]);
    let caches = || project.beside("home/pitcrew/caches").read_dir().unwrap().count();
    let before = caches();

    let fates = Vec::from_iter(
        json(&project, &["clean"])["sandboxes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["kept_as"].clone()),
    );
    assert_eq!(
        json!(fates),
        json!(["dirty", "not_begun", "unpushed", null, "unpushed", "unmerged", null])
    );
    assert!(project.beside("sandbox-MERGED-1").exists());
    project.git(&["worktree", "lock", "../sandbox-MERGED-1"]);
    assert_has(&run(&project, &["clean", "--yes"]), &["failed", "locked", "removed", "[exit 3]"]);
    project.git(&["worktree", "unlock", "../sandbox-MERGED-1"]);
    run(&project, &["clean", "--yes"]);
    let left = Vec::from_iter(
        names
            .into_iter()
            .chain(["OWN"])
            .filter(|it| project.beside(&format!("sandbox-{it}-1")).exists()),
    );
    assert_eq!(
        (left, caches()),
        (vec!["MORE", "DIRTY", "PUSHED", "LOCAL", "FRESH", "OWN"], before - 1)
    );
    assert_eq!(json(&project, &["status", "MERGED-1"])["tickets"][0]["stage"], "done");
    assert_has(&project.git(&["branch"]), &["feature/SQUASHED-1"]);
}

#[test]
fn the_figures_are_kept_by_ticket_and_by_the_editors_conversation() {
    let project = shop();
    let (mut client, chat) =
        (Client::legacy(&mut pitcrew(&project, &["serve"])), Chat(&project, "chat-7"));
    chat.uses("mcp__pitcrew__do", json!({"ticket": "SHOP-1"}));
    for (tool, ticket) in [
        ("do", "SHOP-1"),
        ("do", "SHOP-2"),
        ("matrix_check", "SHOP-1"),
        ("matrix_repair", "SHOP-1"),
    ] {
        client.call(tool, json!({"ticket": ticket})).unwrap();
    }
    chat.runs("git push --force");
    chat.writes("src/cart.rs");

    let metrics = json(&project, &["audit", "--metrics"]);
    let figures = &metrics["conversations"]["chat-7"];
    assert_eq!(*figures, metrics["tickets"]["SHOP-1"]);
    assert_eq!(
        (&figures["refused"], &figures["repair_rounds"], &figures["usage"]),
        (&json!(2), &json!(1), &Value::Null)
    );
    assert!(
        figures["estimated_tokens_sent"].as_u64() > Some(300)
            && figures["stage_ms"]["sandbox"].is_u64()
    );
    assert_has(
        &client.call("generate_task_metrics_report", json!({})).unwrap(),
        &["are estimates", "chat-7", "mcp-", "SHOP-2  ~"],
    );
    assert_has(
        &client.call("parse_audit_log", json!({"conversation": "chat", "kind": "deny"})).unwrap(),
        &["2 events"],
    );
    let today = &figures["last"].as_str().unwrap()[..10];
    assert_eq!(json(&project, &["audit", "--until", today])["events"], metrics["total"]["events"]);
    assert_eq!(json(&project, &["audit", "--until", "2020-01-01"])["events"], 0);
}

#[test]
fn the_report_keeps_outside_text_as_text() {
    let project = shop();
    project
        .write(".tickets/SHOP-1.md", &READY.replace("Round totals", "`<script>alert(1)</script>`"));
    let chat = Chat(&project, "\"><img src=x>");
    chat.starts("SHOP-1");
    chat.runs("git push --force '</li><iframe>'");
    run(&project, &["check", "SHOP-1"]);
    assert_has(&run(&project, &["report"]), &[".git/pitcrew/report.html"]);
    let page = project.read(".git/pitcrew/report.html");
    assert_has(
        &page,
        &[
            "&lt;script&gt;",
            "&lt;iframe&gt;",
            "&lt;img",
            "Totals have two decimals",
            "Findings",
            "Timeline",
        ],
    );
    assert!(
        !["<script", "<iframe", "<img", "http"]
            .iter()
            .any(|it| page.replace("http-equiv", "").contains(it))
    );
}

#[test]
fn rules_are_added_and_removed_and_completions_name_the_commands() {
    let project = shop();
    run(&project, &["rules", "add", "No unwrap", "--pattern", r"\.unwrap\("]);
    let id = json(&project, &["rules", "--learned"])["rules"][0]["id"].take();
    assert_has(&run(&project, &["rules", "show"]), &["No unwrap"]);
    run(&project, &["rules", "remove", id.as_str().unwrap()]);
    assert!(!run(&project, &["rules"]).contains("No unwrap"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(&run(&project, &["completions", shell]), &["check-command", "dry-run"]);
    }
}
