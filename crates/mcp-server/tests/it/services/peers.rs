//! The presets' real servers against the stand-ins. `cargo xtask interop services` installs them.

use std::env;

use pitcrew_testkit::services::{Jira, TOKEN};
use pitcrew_testkit::{Response, Site};
use serde_json::{Value, json};

use super::{CART, Team, assert_has};

/// Two of the servers have their hosts built in. This sends all that they fetch to a stand-in.
const SHIM: &str = "const real = fetch; globalThis.fetch = (url, ...rest) => real(String(url).replace(/^https:\\/\\/[^/]+/, process.env.STAND_IN), ...rest);";

/// The installed program, in place of the command that would download it.
fn installed(preset: &str) -> Value {
    let variable = format!("PITCREW_TEST_{}", preset.to_uppercase());
    json!({"preset": preset, "command": env::var(&variable).expect("run `cargo xtask interop services`")})
}

fn shimmed(team: &Team, preset: &str, stand_in: &str) -> Value {
    team.project.write("../shim.cjs", SHIM);
    let mut server = installed(preset);
    server["env"] = json!({"NODE_OPTIONS": format!("--require={}", team.project.beside("shim.cjs").display()), "STAND_IN": stand_in});
    server
}

fn call(team: &Team, server: Value, tool: &str, arguments: Value) -> Result<String, String> {
    team.configure(&json!({"mcpServers": {"it": server}}));
    team.client()
        .call("downstream_call", json!({"server": "it", "tool": tool, "arguments": arguments}))
}

#[test]
#[ignore = "needs the real server"]
fn jira_is_read_and_asked_through_the_passthrough() {
    let mut team = Team::new(&[]);
    let jira = team.services.jira.clone();
    team.variables.push(("JIRA_URL", "https://stand-in.atlassian.net".to_owned()));
    let server = shimmed(&team, "jira", &jira.site.url);
    team.configure(&json!({"services": {"jira": {"via": "it"}, "confluence": {"url": jira.site.url}}, "mcpServers": {"it": server}}));
    jira.put("SHOP-1", "Search", &"A long description. ".repeat(1500), &["Search is fast"]);
    (0..12).for_each(|n| jira.comment("SHOP-1", &format!("Remark {n}")));

    assert_has(
        &team.run(&["do", "SHOP-1", "--post"]),
        &["from Jira: 1 criterion", "Posted:  2 questions"],
    );
    assert_has(&team.run(&["do", "SHOP-1", "--post"]), &["nothing new"]);
    team.run(&["do", "SHOP-1", "--developer"]);
    assert_has(&team.plan(), &["Remark 11"]);
    assert_has(&team.run(&["do", "SHOP-404"]), &["not found", "[exit 3]"]);
}

#[test]
#[ignore = "needs the real server"]
fn confluence_gives_a_page() {
    let (mut team, jira) = (Team::new(&[]), Jira::data_center());
    team.variables = [vec![("JIRA_EMAIL", String::new())], jira.variables()].concat();
    jira.page(7, "Pricing", "<p>One code per order.</p>");
    let page = |id: &str| {
        call(&team, installed("confluence"), "confluence_get_page", json!({"page_id": id}))
    };
    assert_has(&page("7").unwrap(), &["One code per order."]);
    assert_has(&page("404").unwrap_err(), &["failed"]);
}

#[test]
#[ignore = "needs the real server"]
fn github_gives_an_issue_and_takes_no_write_unasked() {
    let team = Team::new(&[]);
    team.services.github.hub().issues.push(json!({"number": 12, "title": "Tidy the cart"}));
    let mut server = shimmed(&team, "github", &format!("{}/api/v3", team.services.github.site.url));
    let issue = json!({"owner": "acme", "repo": "shop", "issue_number": 12, "body": "Hello"});
    // An Enterprise token is not handed to a server that knows only github.com.
    assert_has(
        &call(&team, server.clone(), "get_issue", issue.clone()).unwrap_err(),
        &["Bad credentials"],
    );
    server["env"]["GITHUB_PERSONAL_ACCESS_TOKEN"] = format!("github-{TOKEN}").into();
    assert_has(
        &call(&team, server.clone(), "get_issue", issue.clone()).unwrap(),
        &["Tidy the cart"],
    );
    assert_has(&call(&team, server, "add_issue_comment", issue).unwrap_err(), &["`post: true`"]);
}

#[test]
#[ignore = "needs the real server"]
fn sonarqube_gives_issues() {
    let team = Team::new(&[]);
    team.services.sonar.raise("", ("src/cart.rs", 1), "BLOCKER", "Too complex.");
    assert_has(
        &call(&team, installed("sonarqube"), "issues", json!({"project_key": "acme_shop"}))
            .unwrap(),
        &["Too complex."],
    );
}

#[test]
#[ignore = "needs the real server, and Chromium"]
fn chromium_shows_the_preview() {
    let page = "<h1>Cart</h1><img src=/missing.png><script>console.error('bad code'); throw new Error('boom')</script>";
    let site = Site::serve(move |request| {
        Response::text(if request.url.path() == "/cart" { 200 } else { 404 }, "text/html", page)
    });
    let team = Team::with_pull(&[("src/cart.rs", &format!("{CART}// More.\n"))]);
    let mut chrome = installed("chrome");
    let offline = [
        "no-sandbox",
        "disable-background-networking",
        "disable-component-update",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ];
    let browser = format!("--executablePath={}", env::var("PITCREW_TEST_CHROMIUM").unwrap());
    chrome["args"] =
        offline.iter().map(|flag| format!("--chromeArg=--{flag}")).chain([browser]).collect();
    team.configure(&json!({"mcpServers": {"chrome": chrome}}));
    team.project
        .write(".mcp-agent.json", &json!({"previewUrl": format!("{}/cart", site.url)}).to_string());

    assert_has(
        &team.run(&["review", "SHOP-1"]),
        &["2 console errors, 1 failed request", "bad code", "boom", "/missing.png"],
    );
    let picture =
        std::fs::read(team.project.path().join(".git/pitcrew/tickets/SHOP-1/preview.png")).unwrap();
    assert!(picture.starts_with(b"\x89PNG"));
    let home = team.project.beside("home").into_os_string().into_string().unwrap();
    let variables = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|it| std::fs::read(it.path().join("environ")).ok());
    assert!(
        !variables.map(|it| String::from_utf8_lossy(&it).into_owned()).any(|it| it.contains(&home)),
        "a process is left"
    );
}
