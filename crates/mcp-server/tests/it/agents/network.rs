//! The binary's tools over HTTP, SSE and REST.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pitcrew_testkit::services::TOKEN;
use pitcrew_testkit::{Listening, Project, Step};
use serde_json::{Value, json};

use super::Fixture;
use crate::{assert_has, pitcrew, run, shop};

const BOTH: &[&str] = &[
    "--enableHttpTransport",
    "--mcpHttpPort=0",
    "--enable-rest-server=true",
    "--rest-http-port",
    "0",
];

fn call(tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

fn hello() -> Value {
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}});
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
}

#[test]
fn every_transport_serves_every_tool_at_once() {
    let fixture = Fixture::stand_in();
    fixture.agent("");
    fixture.script(&[Step::Say("Hello.")], &[]);
    let server = Listening::start(
        &mut fixture.command(&[BOTH, &["--agentsDir=../agents", "--logDir=../logs"]].concat()),
    );
    let ask = call("helper", json!({"prompt": format!("Use model-{TOKEN}")}));

    let (status, reply) = server.post("/api/helper", &[], &json!({"prompt": "Go."}));
    assert_eq!(status, 201, "{reply}");
    assert_has(&reply, &[r#""isError":false"#, r#""text":"Hello.""#]);
    assert_eq!(server.post("/api/helper", &[], &json!({"prompt": ""})).0, 500);
    assert_eq!(server.post("/api/none", &[], &json!({})).0, 404);
    assert_eq!(server.post("/api/show_rules", &[], &json!({"colour": "red"})).0, 400);
    assert_has(
        &server.get("/openapi.json").collect::<String>(),
        &["/api/helper", "/api/matrix_check", "bearer"],
    );

    let (_, opened) = server.post("/mcp", &[], &hello());
    let session = opened.lines().find(|line| line.starts_with("mcp-session-id")).unwrap();
    server.post(
        "/mcp",
        &[session],
        &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
    );
    assert_has(&server.post("/mcp", &[session], &ask).1, &["Hello."]);

    let mut streams = [server.get("/sse"), server.get("/sse")];
    for events in &mut streams {
        let endpoint =
            events.find_map(|line| Some(line.strip_prefix("data: ")?.to_owned())).unwrap();
        for message in
            [hello(), json!({"jsonrpc": "2.0", "method": "notifications/initialized"}), ask.clone()]
        {
            assert_eq!(server.post(&endpoint, &[], &message).0, 202);
        }
        assert!(events.any(|line| line.contains("Hello.")));
    }

    let logs = pitcrew_testkit::files_under(&fixture.project.beside("logs"));
    let log: String = logs.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    assert_has(
        &log,
        &[r#""transport":"rest""#, r#""transport":"http""#, "Use [redacted]", "Hello."],
    );
}

#[test]
fn the_network_gets_no_further_than_it_is_let() {
    let (project, other) = (shop(), Project::new(&[]));
    run(&project, &["do", "SHOP-1"]);
    let server = Listening::start(&mut pitcrew(
        &project,
        &[BOTH, &["--enableStdioTransport=false", "--allowHost=crew.example"]].concat(),
    ));
    // The `http` crate tests its guard in full. This shows that both servers are given one.
    for path in ["/mcp", "/api/show_rules"] {
        for (header, status) in [("Authorization: Bearer wrong", 401), ("Host: evil.example", 403)]
        {
            assert_eq!(server.post(path, &[header], &json!({})).0, status, "{path} {header}");
        }
    }
    assert_eq!(
        server
            .post(
                "/api/show_rules",
                &["Host: crew.example:80", "Origin: http://localhost:5173"],
                &json!({})
            )
            .0,
        201
    );

    let rules = |folder: std::path::PathBuf| {
        server.post("/api/show_rules", &[], &json!({"projectPath": folder})).1
    };
    std::os::unix::fs::symlink(other.path(), project.path().join("link")).unwrap();
    for folder in [other.path(), project.path().join("link"), project.path().join("..")] {
        assert_has(&rules(folder), &["is not served over the network"]);
    }
    assert_has(&rules(project.beside("sandbox-SHOP-1")), &["AGENTS.md"]);
}

#[test]
fn a_token_is_made_once_and_kept_private() {
    let project = shop();
    let file = project.beside("home/pitcrew/config.json");
    let token = || {
        drop(Listening::start(pitcrew(&project, BOTH).env("PITCREW_TOKEN", "")));
        fs::read_to_string(&file).unwrap().parse::<Value>().unwrap()["httpToken"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!((token().len(), token()), (64, token()));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_has(
        &run(&project, &["--enableStdioTransport=false"]),
        &["every transport is off", "[exit 3]"],
    );
}
