use pitcrew_testkit::{Project, Response, Site};
use serde_json::json;

use crate::{assert_has, pitcrew, run, shop, show};

/// With no Ollama of this machine in reach.
fn doctor(project: &Project) -> String {
    let nobody = Site::serve(|_| Response::json(404, json!({})));
    show(project, pitcrew(project, &["doctor"]).env("OLLAMA_HOST", &nobody.url))
}

#[test]
fn one_command_sets_up_a_second_changes_nothing_and_a_third_undoes_it() {
    let project = shop();
    let mine = "{\n  \"mcpServers\": {\n    \"db\": {\"env\": {\"API_KEY\": \"sk-madeup4tests0123456789\"}}\n  }\n}\n";
    project.write("../home/.cursor/mcp.json", mine);
    for preview in [&["setup"][..], &["setup", "--yes", "--dry-run"]] {
        let shown = run(&project, preview);
        assert_has(&shown, &["to be changed", "+++", "\"serve\"", "nothing was changed"]);
        assert!(
            !shown.contains("madeup4tests") && !project.beside("home/pitcrew").exists(),
            "{shown}"
        );
    }

    let setup = ["setup", "--editor", "cursor,Codex", "--yes"];
    assert_has(&run(&project, &setup), &["created", "hooks.json", "type /hooks"]);
    let again = run(&project, &setup);
    assert!(again.matches("unchanged").count() == 4 && !again.contains("Your config"), "{again}");
    let outside =
        show(&project, pitcrew(&project, &["do", "SHOP-1"]).current_dir(project.beside("home")));
    assert_has(&outside, &["project/.sandboxes/SHOP-1"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    let diagnosis = doctor(&project);
    assert_has(&diagnosis, &["the server starts", "4 registered", "type /hooks", "AGENTS.md"]);
    assert!(!diagnosis.contains("[exit"), "{diagnosis}");

    assert_has(
        &run(&project, &["setup", "--remove", "--yes"]),
        &["deleted", "default project: no longer saved"],
    );
    assert_eq!(project.read("../home/.cursor/mcp.json"), mine);
    assert!(!project.beside("home/.codex/config.toml").exists());
}

#[test]
fn a_broken_file_is_left_alone_and_doctor_gives_each_fix() {
    let project = shop();
    project.write("../home/.gemini/settings.json", "{\n  \"a\": ,\n}");
    let shown = run(&project, &["setup", "--editor=gemini", "--editor=claude", "--yes"]);
    assert_has(
        &shown,
        &["left alone", "line 2", "add this by hand", "\"BeforeTool\"", "created", "[exit 1]"],
    );
    assert_eq!(project.read("../home/.gemini/settings.json"), "{\n  \"a\": ,\n}");

    for file in ["../home/.claude.json", "../home/.claude/settings.json"] {
        project.write(
            file,
            &project.read(file).replace(env!("CARGO_BIN_EXE_pitcrew"), "/gone/pitcrew"),
        );
    }
    project.write(".mcp-agent.json", "{\"budget\": 1}");
    assert_has(
        &doctor(&project),
        &[
            "/gone/pitcrew is gone",
            "setup --editor claude --yes",
            "line 2",
            "`budget` must",
            "4 faults",
            "[exit 1]",
        ],
    );
}

#[test]
fn hooks_that_cannot_fire_are_found_and_mended_and_approving_stays() {
    use std::os::unix::fs::PermissionsExt;
    let (project, settings) = (shop(), "../home/.claude/settings.json");
    run(&project, &["setup", "--editor=claude,cline", "--approve", "--yes"]);
    let sound = project.read(settings);
    project.write(settings, &sound.replace("|Write", ""));
    std::fs::set_permissions(
        project.beside("home/Documents/Cline/Hooks/PreToolUse"),
        PermissionsExt::from_mode(0o644),
    )
    .unwrap();
    assert_eq!(doctor(&project).matches("out of date").count(), 2);
    run(&project, &["setup", "--yes", "--editor=claude,cline"]);
    assert_eq!((project.read(settings), doctor(&project).contains("[exit")), (sound, false));
}

#[test]
fn a_token_is_tested_and_kept_in_the_users_config_alone() {
    let project = shop();
    let github =
        Site::serve(|request| match (request.url.path(), request.header("authorization")) {
            ("/user", "Bearer madeup4good") => Response::json(200, json!({"login": "test-bot"})),
            _ => Response::json(401, json!({"message": "Bad credentials"})),
        });
    let service = format!("--service=github={}", github.url);
    let with = |token: &str| {
        show(
            &project,
            pitcrew(&project, &["setup", "--editor=claude", &service, "--yes"])
                .env("GITHUB_TOKEN", token),
        )
    };
    let config = || project.read("../home/pitcrew/config.json");
    assert_has(&with(""), &["Set GITHUB_TOKEN", "[exit 1]"]);
    assert_has(&with("madeup4bad"), &["401", "[exit 1]"]);
    assert!(!config().contains("madeup4"));
    let shown = with("madeup4good");
    assert_has(&shown, &["signed in as test-bot"]);
    assert!(
        config().contains("madeup4good")
            && !(shown + &project.read("../home/.claude.json")).contains("madeup4")
    );
    assert_has(&doctor(&project), &["signed in as test-bot"]);
    run(&project, &["setup", "--remove", "--service=github", "--yes"]);
    assert!(!config().contains("madeup4") && project.beside("home/.claude.json").exists());
}

#[test]
fn the_starter_says_what_the_project_uses_and_replaces_nothing() {
    let manifest = r#"{"scripts": {"test": "vitest"}}"#;
    let project = Project::new(&[
        ("package.json", manifest),
        ("pnpm-lock.yaml", ""),
        ("biome.json", "{}"),
        ("src/a.ts", ""),
        ("test/a.test.ts", ""),
    ]);
    run(&project, &["setup", "--editor=vscode", "--starter", "--yes"]);
    assert_has(
        &project.read("AGENTS.md"),
        &["`src/**/*.ts`", "`test/**/*.ts`", "pnpm install", "test` must pass", "Biome"],
    );
    project.write("AGENTS.md", "Mine.\n");
    project.write("docs/style.md", "Tabs.\n");
    assert_has(
        &run(&project, &["setup", "--rules-file=nope.md", "--yes"]),
        &["nope.md", "[exit 3]"],
    );
    run(&project, &["setup", "--starter", "--rules-file=docs/style.md", "--yes"]);
    assert_eq!(project.read("AGENTS.md"), "Mine.\n");
    assert_has(&run(&project, &["rules"]), &["your saved default", "Tabs."]);
}
