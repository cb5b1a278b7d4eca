//! Agents' files in, agents or faults out.

use pitcrew_swarm::{Agent, Mode, Roster};
use serde_json::{Value, json};

use crate::assert_has;

fn read(fields: &str) -> Result<Value, String> {
    Agent::parse(&format!("---\nname: a\n{fields}\n---\nBody"))
        .map(|agent| json!(agent))
        .map_err(|fault| fault.to_string())
}

#[test]
fn the_defaults() {
    let agent = Agent::parse("---\ntoolName: a\ndescription: b\n---\n\nBody\n").unwrap();
    assert_eq!((agent.max_turns, agent.appends, agent.mode), (10, true, Mode::Default));
    assert_eq!(
        (&*agent.runner, &*agent.instructions, agent.model, agent.cwd),
        ("claude", "Body", None, None)
    );
    assert_eq!((Agent::fallback().mode, Agent::coder().mode), (Mode::Default, Mode::AcceptEdits));
}

#[test]
fn a_list_of_tools_is_read_in_each_form_whatever_the_description_is() {
    for description in [
        "Plain",
        "Use when: it breaks",
        "Examples:\n\n<example>\nContext: a\nuser: \"b\"\n</example>",
    ] {
        for (tools, wanted) in [
            ("tools: Read, Bash(git diff:*)", json!(["Read", "Bash(git diff:*)"])),
            ("Tools:\n  - Read\n  - Grep", json!(["Read", "Grep"])),
            ("allowed-tools: [Read]", json!(["Read"])),
            ("tools: read, LS", json!(["Read", "LS", "Glob"])),
            ("tools: []", json!([])),
            ("tools:", json!([])),
            ("tools: \"*\"", Value::Null),
        ] {
            let agent =
                read(&format!("description: {description}\n{tools}\nmodel: inherit")).unwrap();
            assert_eq!(
                (&agent["tools"], &agent["description"], &agent["model"]),
                (&wanted, &json!(description), &Value::Null)
            );
        }
    }
}

#[test]
fn a_fault_names_its_field_and_no_list_is_widened() {
    for (fields, field) in [
        ("tools: [Read", "`tools`"),
        ("tools: {Read: true}", "`tools`"),
        ("tools: Bash(git", "`tools`"),
        ("tools: Read\ntools: Write", "`tools`"),
        ("tool: Read", "`tool`"),
        ("tools Read, Grep", "`tools`"),
        ("  tools: Read", "`tools`"),
        ("disallowedTools = Bash", "`disallowedTools`"),
        ("disallowedTools: Bsh", "`disallowedTools`"),
        ("disallowedTools: [1]", "`disallowedTools`"),
        ("maxTurns: 0", "`maxTurns`"),
        ("permissionMode: yolo", "`permissionMode`"),
        ("appendToSystemPrompt: maybe", "`appendToSystemPrompt`"),
        ("runner: other", "`runner`"),
        ("toolName: a b", "`toolName`"),
    ] {
        let fault = read(&format!("description: b\n{fields}")).unwrap_err();
        assert!(fault.starts_with(field), "{fields}: {fault}");
    }
    assert!(read("").unwrap_err().starts_with("`description` is missing"));
}

#[test]
fn a_folder_gives_its_good_agents_and_says_why_it_leaves_out_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("deep")).unwrap();
    for (file, fields) in [
        ("deep/a.MD", "name: tester"),
        ("do.md", "name: do"),
        ("local.markdown", "name: local\nrunner: ollama"),
        ("notes.txt", "name: notes"),
        ("opus.md", "name: opus\nrunner: codex\nmodel: opus"),
        ("twin.md", "name: tester"),
    ] {
        let text = format!("---\ndescription: Helps.\n{fields}\n---\n");
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    let roster = Roster::load(folder.path(), &["do".to_owned()]).unwrap();
    assert_eq!(Vec::from_iter(roster.agents().map(|agent| &agent.name)), ["local", "tester"]);
    let [taken, refused, twin] = roster.left_out() else { panic!("{:?}", roster.left_out()) };
    assert_has(&taken.to_string(), &["do.md", "a built-in tool has already"]);
    assert_has(&refused.to_string(), &["opus.md", "codex cannot honour `model`"]);
    assert_has(&twin.to_string(), &["twin.md", "a.MD has already"]);
}
