//! Files and payloads as the editors document them.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;

use pitcrew_editors::{
    Action, Answer, ConfigFile, EDITORS, Install, Machine, System, dialect, editor,
};
use serde_json::{Value, json};

fn files(id: &str, system: System, home: &Path, program: &str) -> Vec<ConfigFile> {
    editor(id).unwrap().files(&Install::new(Machine::new(system, home.to_owned()), program.into()))
}

/// An editor's file, which holds `text`.
fn holding(id: &str, at: usize, home: &Path, text: &str) -> ConfigFile {
    let file = files(id, System::Linux, home, "/my bin/pitcrew").remove(at);
    fs::create_dir_all(file.path().parent().unwrap()).unwrap();
    fs::write(file.path(), text).unwrap();
    file
}

#[test]
fn each_system_has_its_paths() {
    for (id, system, wanted) in [
        ("claude", System::Windows, ".claude.json"),
        ("claude-desktop", System::Linux, ".config/Claude/claude_desktop_config.json"),
        (
            "claude-desktop",
            System::MacOs,
            "Library/Application Support/Claude/claude_desktop_config.json",
        ),
        ("claude-desktop", System::Windows, "AppData/Roaming/Claude/claude_desktop_config.json"),
        ("cursor", System::MacOs, ".cursor/mcp.json"),
        ("cline", System::Linux, ".cline/data/settings/cline_mcp_settings.json"),
        ("codex", System::Linux, ".codex/config.toml"),
        ("gemini", System::Linux, ".gemini/settings.json"),
        ("vscode", System::Linux, ".config/Code/User/mcp.json"),
        ("vscode", System::MacOs, "Library/Application Support/Code/User/mcp.json"),
        ("vscode", System::Windows, "AppData/Roaming/Code/User/mcp.json"),
        ("windsurf", System::Linux, ".codeium/windsurf/mcp_config.json"),
    ] {
        assert_eq!(
            files(id, system, "/nobody".as_ref(), "pitcrew")[0].path(),
            Path::new("/nobody").join(wanted)
        );
    }
    let home = tempfile::tempdir().unwrap();
    for (id, folder) in [
        ("claude-desktop", "AppData/Local/Packages/Claude_x1"),
        ("windsurf", "AppData/Roaming/devin"),
    ] {
        fs::create_dir_all(home.path().join(folder)).unwrap();
        assert!(
            files(id, System::Windows, home.path(), "pitcrew")[0]
                .path()
                .starts_with(home.path().join(folder))
        );
    }
    let script = files("cline", System::Windows, home.path(), r"C:\My Bin\pitcrew.exe").remove(1);
    assert!(script.path().ends_with("PreToolUse.ps1"));
    assert!(script.snippet().ends_with("& \"C:/My Bin/pitcrew.exe\" hook cline\n"));
}

#[test]
fn every_editor_is_registered_once_follows_a_moved_binary_and_is_left_with_no_file() {
    let home = tempfile::tempdir().unwrap();
    for id in EDITORS.iter().map(|it| it.id()) {
        for program in ["/old/pitcrew", "/my bin/pitcrew"] {
            let files = files(id, System::Linux, home.path(), program);
            for file in &files {
                file.with_ours().unwrap().apply().unwrap();
                assert!(file.with_ours().unwrap().is_idle(), "{id}");
                assert_eq!(fs::read_to_string(file.path()).unwrap(), file.snippet());
                assert!(
                    file.hooks()
                        .unwrap()
                        .iter()
                        .all(|words| words.as_ref().unwrap()[..] == [program, "hook", id])
                );
            }
            let server = files[0].server().unwrap().unwrap();
            assert_eq!((&server["command"], &server["args"]), (&json!(program), &json!(["serve"])));
        }
        for file in files(id, System::Linux, home.path(), "/other/pitcrew") {
            file.without_ours().unwrap().apply().unwrap();
            assert!(!file.path().exists(), "{id}");
        }
    }
}

#[test]
fn what_the_user_wrote_stays_byte_for_byte() {
    let json = "{\n\t// Mine.\n\t\"mcpServers\": {\n\t\t\"db\": {\"command\": \"db\"} /* ours */\n\t},\n\t\"hooks\": {\n\t\t\"BeforeTool\": [\n\t\t\t{\"hooks\": [{\"command\": \"lint\"}]}\n\t\t]\n\t},\n\t\"z\": 1.50\n}\n";
    let toml = "# Mine.\nmodel   = 'x' # why\n\n[mcp_servers.db]\ncommand = \"db\"\n\n[other]\na = [ 1,2 ]\n";
    for (id, clean) in [("gemini", json), ("codex", toml)] {
        for text in [clean.to_owned(), format!("\u{FEFF}{}", clean.replace('\n', "\r\n"))] {
            let home = tempfile::tempdir().unwrap();
            let file = holding(id, 0, home.path(), &text);
            let change = file.with_ours().unwrap();
            change.apply().unwrap();
            assert!(file.server().unwrap().is_some());
            assert!(
                change.after.contains("Mine.")
                    && change.after.starts_with(text.chars().next().unwrap())
            );
            assert_eq!(change.after.replace("\r\n", "").contains('\n'), !text.contains('\r'));
            assert_eq!(file.without_ours().unwrap().after, text);
        }
    }
}

#[test]
fn what_the_user_added_to_our_entry_stays() {
    let home = tempfile::tempdir().unwrap();
    let entry = json!({"mcpServers": {"pitcrew": {"command": "old", "args": ["serve", "--tools", "core"], "env": {"A": "b"}}}});
    let file = holding("windsurf", 0, home.path(), &entry.to_string());
    file.with_ours().unwrap().apply().unwrap();
    assert_eq!(
        file.server().unwrap().unwrap(),
        json!({"command": "/my bin/pitcrew", "args": ["serve", "--tools", "core"], "env": {"A": "b"}})
    );
}

#[test]
fn the_options_of_an_older_entry_and_the_comments_above_ours_stay() {
    let home = tempfile::tempdir().unwrap();
    let text = "# Mine.\n\n[mcp_servers.pitcrew]\ncommand = 'run'\nargs = ['--yes', 'pitcrew', '--agentsDir', '/a/pitcrew']\n";
    let file = holding("codex", 0, home.path(), text);
    file.with_ours().unwrap().apply().unwrap();
    assert_eq!(
        file.server().unwrap().unwrap()["args"],
        json!(["serve", "--agentsDir", "/a/pitcrew"])
    );
    assert_eq!(file.without_ours().unwrap().after.trim(), "# Mine.");
}

#[test]
fn a_file_that_is_not_understood_is_refused_with_the_cause() {
    let home = tempfile::tempdir().unwrap();
    for (id, at, text, cause) in [
        ("cursor", 0, "{\n\"a\": 1\n\"b\": 2}", "line 2"),
        ("cursor", 0, "[]", "holds no object"),
        ("cursor", 0, "{\"mcpServers\": []}", "`mcpServers` is no object"),
        ("cursor", 1, "{\"hooks\": {\"stop\": 1}}", "`hooks.stop` is no list"),
        ("codex", 0, "a = 1\nb = \n", "line 2"),
        ("cline", 1, "#!/bin/sh\nmy-own\n", "a hook of your own"),
    ] {
        let refusal = holding(id, at, home.path(), text).with_ours().unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let home = tempfile::tempdir().unwrap();
    let file = holding("vscode", 0, home.path(), "{}");
    let real = home.path().join("dotfile");
    fs::rename(file.path(), &real).unwrap();
    std::os::unix::fs::symlink(&real, file.path()).unwrap();
    file.with_ours().unwrap().apply().unwrap();
    assert!(file.path().is_symlink() && fs::read_to_string(real).unwrap().contains("\"servers\""));
}

#[test]
fn payloads_of_cursor_and_cline() {
    let run = Action::Run(vec!["ls".into()]);
    let write = Action::Write(vec!["a.rs".into()]);
    let call = Action::Call("do".into(), json!({"ticket": "A-1"}));
    let cline = |tool: &str, parameters: Value| json!({"preToolUse": {"toolName": tool, "parameters": parameters}});
    for (id, mut payload, action) in [
        (
            "cursor",
            json!({"hook_event_name": "beforeShellExecution", "command": "ls", "cwd": ""}),
            &run,
        ),
        (
            "cursor",
            json!({"hook_event_name": "preToolUse", "tool_name": "Delete", "tool_input": {"path": "a.rs"}}),
            &write,
        ),
        (
            "cursor",
            json!({"hook_event_name": "beforeMCPExecution", "tool_name": "do", "tool_input": "{\"ticket\":\"A-1\"}"}),
            &call,
        ),
        (
            "cursor",
            json!({"hook_event_name": "stop", "status": "completed", "loop_count": 1}),
            &Action::Stop(true),
        ),
        (
            "claude",
            json!({"cursor_version": "2", "hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "ls"}}),
            &run,
        ),
        ("cline", cline("run_commands", json!({"commands": "[\"ls\"]"})), &run),
        (
            "cline",
            cline("run_commands", json!({"commands": [{"command": "rm", "args": ["a b"]}]})),
            &Action::Run(vec!["rm 'a b'".into()]),
        ),
        ("cline", cline("editor", json!({"path": "a.rs"})), &write),
        (
            "cline",
            cline("apply_patch", json!({"input": "*** Begin Patch\n*** Update File: a.rs\n"})),
            &write,
        ),
        ("cline", cline("pitcrew__do", json!({"ticket": "A-1"})), &call),
    ] {
        let [conversation, roots] = if id == "cline" {
            ["taskId", "workspaceRoots"]
        } else {
            ["conversation_id", "workspace_roots"]
        };
        payload[conversation] = json!("c");
        payload[roots] = json!(["/shop"]);
        let event = dialect(id).unwrap().event(&format!("\u{FEFF}{payload}")).unwrap();
        assert_eq!(
            (&event.action, event.conversation.as_deref(), event.folder.as_deref()),
            (action, Some("c"), Some("/shop".as_ref()))
        );
        let can_ask = id == "cline" || payload["hook_event_name"] == "beforeShellExecution";
        assert_eq!(matches!(event.ask(String::new()), Answer::Ask(_)), can_ask);
    }
}
