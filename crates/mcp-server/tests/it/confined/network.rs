//! A private network. Every server that a run tries to reach is started here.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{exec, printed, sandboxed, with_toolchain};
use crate::{assert_has, run};

/// `ask PORT LINE` sends a request to that port, and prints the reply's last line.
const ASK: &str = r#"ask() { (exec 3<>/dev/tcp/127.0.0.1/$1 && printf '%s\r\n\r\n' "$2" >&3 && tail -n1 <&3) 2>&1 | tail -n1; }
proxy=${HTTP_PROXY##*:}
"#;

/// Starts a server that answers each request with its lines, and gives its port.
fn echo_server() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            writeln!(client, "got {}", request.join("|")).unwrap();
        }
    });
    port
}

fn private(script: &str, more: Value) -> Project {
    let mut settings = json!({"sandbox": more});
    settings["sandbox"]["network"] = "private".into();
    sandboxed(&format!("{ASK}{script}"), &[(".mcp-agent.json", &settings.to_string())])
}

#[test]
fn a_port_of_the_host_is_reached_only_once_it_is_listed_and_trusted() {
    let (listed, other) = (echo_server(), echo_server());
    let script = format!("ask {listed} hello; ask {other} hello; exit 1");
    let project = private(&script, json!({"hostPorts": [listed]}));
    let report = exec(&project, &[], "make test");
    assert_eq!(report["network"], "private");
    assert!(!printed(&report).contains("got"), "{report:#}");

    assert_has(&run(&project, &["trust", "--yes"]), &[&format!("port: {listed}")]);
    assert_eq!(printed(&exec(&project, &[], "make test")).matches("got hello").count(), 1);
}

#[test]
fn a_refused_port_of_the_host_is_named_with_its_setting() {
    let port = echo_server();
    let project =
        private(&format!("echo 'connect ECONNREFUSED 127.0.0.1:{port}'; exit 1"), json!({}));
    let report = exec(&project, &[], "make test");
    assert_has(&report["likely_cause"].to_string(), &[&format!("`sandbox.hostPorts` to [{port}]")]);
}

#[test]
fn the_proxy_connects_to_listed_hosts_and_names_the_others() {
    let (listed, other) = (echo_server(), echo_server());
    let script = format!(
        "ask $proxy 'GET http://localhost:{listed}/a?b HTTP/1.1'
         ask $proxy $'CONNECT localhost:{listed} HTTP/1.1\\r\\n\\r\\ntunnelled'
         ask $proxy 'CONNECT localhost:{other} HTTP/1.1'
         exit 1"
    );
    let project = private(&script, json!({"hosts": [format!("localhost:{listed}")]}));
    run(&project, &["trust", "--yes"]);
    let report = exec(&project, &[], "make test");
    let refusal = format!("localhost:{other} is not in sandbox.hosts");
    assert_has(
        printed(&report),
        &["got GET /a?b HTTP/1.1|Connection: close", "got tunnelled", &refusal],
    );
    assert_has(
        &report["likely_cause"].to_string(),
        &[&format!("localhost:{other}"), "`sandbox.hosts`"],
    );
}

#[test]
fn the_users_own_proxy_gets_its_login_and_the_run_does_not() {
    let script = "ask $proxy 'CONNECT shop.test:443 HTTP/1.1'; env | grep -c made-up";
    let project = private(script, json!({"hosts": ["shop.test"]}));
    run(&project, &["trust", "--yes"]);
    let mut command = with_toolchain(&project, &["exec", "SHOP-1", "--", "make test"]);
    command.env("HTTPS_PROXY", format!("http://me:made-up@127.0.0.1:{}", echo_server()));
    let shown = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert_has(
        &shown,
        &["got CONNECT shop.test:443 HTTP/1.1|Proxy-Authorization: Basic ", "\n0\n"],
    );
}

#[test]
fn only_the_set_up_reaches_the_users_mirror() {
    let port = echo_server();
    let script = format!("{ASK}ask {port} hello | tee -a asked");
    let settings = r#"{"sandbox": {"network": "private", "setup": "make test"}}"#;
    let project = Project::new(&[
        (".tickets/SHOP-1.md", crate::READY),
        (".mcp-agent.json", settings),
        ("Makefile", "test:\n\t@bash test.sh\n"),
        ("test.sh", &script),
    ]);
    project.write("../home/.npmrc", &format!("registry=http://127.0.0.1:{port}/\n"));
    run(&project, &["do", "SHOP-1"]);
    assert!(!printed(&exec(&project, &[], "make test")).contains("got"));
    assert!(project.read("../sandbox-SHOP-1/asked").starts_with("got hello\n"));
}

#[test]
fn opening_the_network_again_takes_trust() {
    let project = private("true", json!({}));
    assert_eq!(exec(&project, &[], "make test")["network"], "private");
    project.write(".mcp-agent.json", "{}");
    let report = exec(&project, &[], "make test");
    assert_eq!(report["network"], "private");
    assert_has(&report["network_warning"].to_string(), &["pitcrew trust"]);

    assert_has(&run(&project, &["trust", "--yes"]), &["the whole network"]);
    assert_eq!(exec(&project, &[], "make test")["network"], "open");
    run(&project, &["setup", "--yes", "--private-network"]);
    assert_eq!(exec(&project, &[], "make test")["network"], "private");
}

/// One pitcrew runs inside another's confinement, which allows it no namespace.
#[test]
fn where_no_namespace_is_allowed_the_result_says_so_or_the_run_is_refused() {
    let script = format!(
        r#"export PITCREW_HOME=$TMPDIR/home; git init -q -b main $TMPDIR/shop; cp -r .tickets $TMPDIR/shop; cd $TMPDIR/shop
        git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm Start
        pitcrew() {{ '{}' "$@" 2>&1; }}; pitcrew do SHOP-1 >/dev/null
        echo '{{"sandbox": {{"network": "private"}}}}' >.mcp-agent.json; pitcrew exec SHOP-1 -- true
        echo '{{"sandbox": {{"network": "private"}}, "policy": {{"requireConfinement": true}}}}' >.mcp-agent.json
        pitcrew exec SHOP-1 -- true"#,
        env!("CARGO_BIN_EXE_pitcrew")
    );
    let report = exec(&sandboxed(&script, &[]), &[], "make test");
    assert_has(printed(&report), &["the network was open", "allows a run no private network"]);
}
