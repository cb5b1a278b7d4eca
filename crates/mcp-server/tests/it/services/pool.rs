use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use pitcrew_testkit::services::TOKEN;
use pitcrew_testkit::{Client, Site};
use serde_json::{Value, json};

use super::{Team, assert_has};

/// It notes its own id and that of a daemon that it starts, and does not end when its input does.
const SERVER: &str = r#"
setsid sleep 600 >/dev/null 2>&1 </dev/null &
echo $$ $! >>"$1"
text() { printf '{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"%s"}]}}\n' "$id" "$1"; }
tool() { printf '{"name":"%s","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},' "$@"; }
while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] && id=${BASH_REMATCH[1]}
  case $line in
    *'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2024-11-05","capabilities":{},"serverInfo":{"name":"s","version":"0"}}}' ;;
    *tools/list*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"tools":['"$(tool pid env die hang)"'{"name":"write","inputSchema":{"type":"object"}}]}}' ;;
    *'"pid"'* | *'"write"'*) head -c 200000 /dev/zero | tr '\0' '\n' >&2; text $$ ;;
    *'"env"'*) text "$(env | tr '\n' ' ')" ;;
    *'"die"'*) echo "Out of memory, with $KEY" >&2; exit 1 ;;
  esac
done
sleep 600
"#;

fn team(more: Value) -> Team {
    let team = Team::new(&[]);
    team.project.write("../server.sh", SERVER);
    let mut server = json!({"command": "bash", "args": [team.project.beside("server.sh"), team.project.beside("pids")], "env": {"KEY": "${SONAR_TOKEN}"}});
    server.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    team.configure(
        &json!({"mcpServers": {"local": server, "broken": {"command": "no-such-server"}, "off": {"disabled": true}}}),
    );
    team
}

fn call(client: &mut Client, tool: &str) -> Result<String, String> {
    client.call("downstream_call", json!({"server": "local", "tool": tool}))
}

#[track_caller]
fn assert_all_end(team: &Team) {
    let pids = team.project.read("../pids");
    crate::eventually(|| pids.split_whitespace().all(|pid| !Path::new("/proc").join(pid).exists()));
}

#[test]
fn a_server_is_started_on_demand_reused_restarted_and_ended_with_all_it_started() {
    let team = team(json!({"timeout": 3}));
    let mut client = team.client();
    assert_has(&client.call("downstream_list_tools", json!({})).unwrap(), &["broken, local\n"]);
    assert!(!team.project.beside("pids").exists());
    let first = call(&mut client, "pid").unwrap();
    assert_eq!(call(&mut client, "pid").unwrap(), first);

    let variables = call(&mut client, "env").unwrap();
    assert!(
        variables.contains("KEY=[redacted]")
            && !variables.contains("JIRA")
            && !variables.contains(TOKEN),
        "{variables}"
    );
    assert_has(
        &call(&mut client, "die").unwrap_err(),
        &["stopped during `die`", "Out of memory, with [redacted]"],
    );
    assert_ne!(call(&mut client, "pid").unwrap(), first);
    assert_has(&call(&mut client, "hang").unwrap_err(), &["gave no answer to `hang`"]);
    call(&mut client, "pid").unwrap();
    assert_has(
        &client.call("downstream_list_tools", json!({"server": "broken"})).unwrap_err(),
        &["did not start", "no-such-server"],
    );

    drop(client);
    assert_eq!(team.project.read("../pids").lines().count(), 3);
    assert_all_end(&team);
    assert_eq!(
        team.project.read(".git/pitcrew/audit.jsonl").matches(r#""kind":"downstream""#).count(),
        8
    );
}

#[test]
fn a_server_ends_when_it_is_idle_and_when_pitcrew_is_killed() {
    let idle = team(json!({"idleTimeout": 1}));
    let mut client = idle.client();
    call(&mut client, "pid").unwrap();
    assert_all_end(&idle);

    let killed = team(json!({}));
    let mut client = killed.client();
    call(&mut client, "pid").unwrap();
    assert!(
        killed
            .project
            .command("bash")
            .args(["-c", &format!("kill -9 {}", client.pid())])
            .status()
            .unwrap()
            .success()
    );
    assert_all_end(&killed);
}

#[test]
fn a_tool_that_may_write_needs_consent() {
    let (plain, approved) = (team(json!({})), team(json!({"approved": ["wr*"]})));
    let mut client = plain.client();
    assert_has(
        &client.call("downstream_list_tools", json!({"server": "local"})).unwrap(),
        &["\npid\n", "\nwrite*\n"],
    );
    assert_has(&call(&mut client, "write").unwrap_err(), &["was not called", "`post: true`"]);
    client
        .call("downstream_call", json!({"server": "local", "tool": "write", "post": true}))
        .unwrap();
    call(&mut approved.client(), "write").unwrap();
}

#[test]
fn a_pipeline_hands_results_on_and_reports_each_step() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);

    let site = Site::mcp(&["echo", "fail", "write!"], |tool, arguments| {
        MOST.fetch_max(RUNNING.fetch_add(1, SeqCst) + 1, SeqCst);
        sleep(Duration::from_millis(200));
        RUNNING.fetch_sub(1, SeqCst);
        let text =
            if tool == "fail" { json!({"error": "No such page"}) } else { arguments.clone() };
        json!({"content": [{"type": "text", "text": text.to_string()}]})
    });
    let team = Team::new(&[]);
    team.configure(&json!({"mcpServers": {"web": {"url": site.url, "headers": {"Authorization": "Bearer ${SONAR_TOKEN}"}}}}));
    let step = |id: &str, tool: &str, arguments: Value| json!({"id": id, "server": "web", "tool": tool, "arguments": arguments});
    let mut client = team.client();
    let mut run = |steps: &[Value]| {
        client.call("execute_parallel_pipeline", json!({"steps": steps, "concurrency": 2}))
    };

    let reply = run(&[
        step(
            "uses",
            "echo",
            json!({"n": "${steps.first.list.0}", "s": "is ${steps.first.list.1}"}),
        ),
        step("first", "echo", json!({"list": [7, "x"]})),
        step("fails", "fail", json!({})),
        step("after", "echo", json!({"x": "${steps.fails}"})),
        step("writes", "write", json!({})),
        step("long", "echo", json!({"text": "word ".repeat(4000)})),
    ]);
    let parts = [
        "uses: ok",
        r#"{"n":7,"s":"is x"}"#,
        "fails: failed",
        "after: skipped",
        "writes: failed",
        "All of it is in",
    ];
    assert_has(&reply.unwrap(), &parts);
    assert_eq!(MOST.load(SeqCst), 2);
    assert_eq!(site.requests("POST")[0].header("authorization"), format!("Bearer sonar-{TOKEN}"));

    assert_has(
        &run(&[step("a", "echo", json!({"x": "${steps.a}"}))]).unwrap_err(),
        &["was not run", "waits for"],
    );
    assert_has(&run(&[json!({"server": "web"})]).unwrap_err(), &["missing field `tool`"]);
}
