//! How each coding program is started: its arguments, its config and its credentials.

use std::fs;
use std::path::PathBuf;

use pitcrew_swarm::Task;
use serde_json::{Value, json};

use crate::fake::Fake;
use crate::{agent, assert_has, config, isolated};

const KEY: &str = "a-made-up-value";

fn write_in_home(name: &str, text: &str) -> PathBuf {
    let path = std::env::home_dir().unwrap().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

#[test]
fn claude_gets_the_hook_and_none_of_the_users_settings() {
    isolated(&[], async {
        let fake = Fake::new([]);
        fake.run("").await;
        let seen = fake.seen();
        assert_eq!(
            seen.line,
            "exec PROGRAM -p --output-format=stream-json --verbose --strict-mcp-config \
             --setting-sources= --permission-mode dontAsk --settings TEMP/config/run.json \
             --max-turns 10 --append-system-prompt-file TEMP/instructions <TEMP/prompt 2>TEMP/stderr"
        );
        assert_eq!([&seen.files["prompt"], &seen.files["instructions"]], ["Go on.", "Be brief."]);
        assert_has(&seen.files["config/run.json"], &["pitcrew hook claude --run ", "exit 2"]);
        assert_has(&seen.prelude, &["export CLAUDE_CONFIG_DIR=TEMP/config\n"]);
        assert!(seen.access.is_read_only);
        assert!(!seen.access.writable[0].exists(), "the temporary folder is left behind");
    });
}

#[test]
fn claude_gets_every_field_of_the_task() {
    isolated(&[], async {
        let agent = agent(
            "permissionMode: acceptEdits\nappendToSystemPrompt: false\nmaxTurns: 3\nmodel: opus\n\
             tools: Read, Bash(git diff:*)\ndisallowedTools: Write",
        );
        let config = config(json!({"args": ["--first"], "model": "haiku"}));
        let mut task = Task::new(&agent, "/do it", &config);
        task.max_cost = Some(0.5);
        let fake = Fake::new([]);
        fake.run_task(&task).await.unwrap();
        let seen = fake.seen();
        let options = "--max-turns 3 --system-prompt-file TEMP/instructions --model opus \
            --max-budget-usd 0.5 --tools Read,Bash --allowedTools Bash(git diff:*) \
            --disallowedTools Write <";
        assert_has(&seen.line, &["exec PROGRAM --first -p ", options]);
        assert_eq!(seen.files["prompt"], "Task: /do it");
        assert!(!seen.access.is_read_only);
    });
}

#[test]
fn codex_keeps_only_the_users_choice_of_model() {
    isolated(&[("OWN_KEY", KEY)], async {
        write_in_home(
            ".codex/config.toml",
            "model = 'large'\nnotify = ['beep']\n[model_providers.own]\nenv_key = 'OWN_KEY'\n",
        );
        let fake = Fake::new([]);
        fake.run("runner: codex\npermissionMode: plan").await;
        let seen = fake.seen();
        assert_eq!(
            seen.line,
            "exec PROGRAM exec --json --skip-git-repo-check --dangerously-bypass-hook-trust \
             --sandbox=danger-full-access - <TEMP/prompt 2>TEMP/stderr"
        );
        let config: Value = toml_edit::de::from_str(&seen.files["config/config.toml"]).unwrap();
        assert_eq!((&config["model"], &config["notify"]), (&json!("large"), &Value::Null));
        assert_eq!(config["web_search"], "disabled");
        assert_eq!(config["shell_environment_policy"]["exclude"], json!(["OWN_KEY"]));
        assert_eq!(
            config["developer_instructions"],
            "Be brief.\n\nChange nothing. Answer with a plan."
        );
        assert_has(&config["hooks"].to_string(), &["pitcrew hook codex --run "]);
    });
}

#[test]
fn gemini_has_a_shell_only_if_the_agent_may_write() {
    isolated(&[("GOOGLE_API_KEY", KEY)], async {
        for (mode, approval) in [("default", "default"), ("acceptEdits", "yolo")] {
            let fake = Fake::new([]);
            fake.run(&format!("runner: gemini\nmodel: flash\npermissionMode: {mode}")).await;
            let seen = fake.seen();
            let line = format!(
                "exec PROGRAM --output-format=stream-json --skip-trust \
                 --allowed-mcp-server-names=none --approval-mode={approval} --model=flash \
                 <TEMP/prompt 2>TEMP/stderr"
            );
            assert_eq!(seen.line, line);
            let settings: Value = seen.files["config/.gemini/settings.json"].parse().unwrap();
            assert_eq!(settings["model"]["maxSessionTurns"], 10);
            assert_eq!(settings["security"]["auth"]["selectedType"], "vertex-ai");
            assert_eq!(seen.files["config/.gemini/GEMINI.md"], "Be brief.");
        }
    });
}

#[test]
fn credentials_reach_the_program_and_no_file() {
    let variables = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "PROXY_LOGIN"].map(|name| (name, KEY));
    isolated(&variables, async {
        let settings =
            json!({"inherit": ["PROXY_LOGIN"], "env": {"OWN_TOKEN": KEY, "REGION": "north"}});
        let fake = Fake::new([]);
        fake.run_with("", settings).await.unwrap();
        let seen = fake.seen();
        let names = Vec::from_iter(seen.access.secrets.iter().map(|(name, _)| name));
        assert_eq!(names, ["ANTHROPIC_API_KEY", "PROXY_LOGIN", "OWN_TOKEN"]);
        assert_has(&seen.prelude, &["export REGION=north\n"]);
        assert_has(&seen.files["shell"], &["unset ", "ANTHROPIC_API_KEY PROXY_LOGIN OWN_TOKEN"]);
        assert!(!format!("{} {} {:?}", seen.line, seen.prelude, seen.files).contains(KEY));
    });
}

#[test]
fn the_users_login_is_linked_only_if_there_is_no_key() {
    isolated(&[], async {
        let login = write_in_home(".claude/.credentials.json", "{}");
        for (settings, is_linked) in
            [(json!({}), true), (json!({"env": {"ANTHROPIC_API_KEY": KEY}}), false)]
        {
            let fake = Fake::new([]);
            fake.run_with("", settings).await.unwrap();
            assert_eq!(fake.seen().prelude.contains("ln -s "), is_linked);
            assert_eq!(fake.seen().access.writable.contains(&login), is_linked);
        }
    });
}
