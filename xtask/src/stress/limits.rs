//! Past a stated limit, the refusal comes quickly and in little memory.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pitcrew_testkit::{Response, Site};
use serde_json::json;

use super::Trial;
use super::shop::{Said, Shop, Stage, write};

const MAX_KIB: usize = 512 << 10;
/// Far past that, so that whatever reads it all is stopped.
const HUGE: u64 = 2 << 30;

/// Makes the input, and gives the call.
type Excess = fn(&Shop) -> Result<Command>;

/// With words that the refusal has.
const LIMITS: &[(&str, &str, Excess)] = &[
    ("a ticket", "1024 KiB", |shop| with_huge(shop, ".tickets/SHOP-2.md", &["do", "SHOP-2"])),
    ("a paste", "1024 KiB", |shop| from_huge(shop, &["do", "--text", "-"])),
    ("criteria", "200.", |shop| {
        let list: String = (0..20_000).map(|n| format!("- Item {n} is shown\n")).collect();
        write(&shop.checkout.join(".tickets/SHOP-2.md"), format!("# Many\n\nDone when:\n{list}"))?;
        Ok(shop.command(&["do", "SHOP-2"]))
    }),
    ("the settings", "256 KiB", |shop| with_huge(shop, ".mcp-agent.json", &["do", "SHOP-1"])),
    ("the user's config", "limit", |shop| {
        with_huge(shop, "../home/pitcrew/config.json", &["rules"])
    }),
    ("a rules file", "512 KiB", |shop| with_huge(shop, "AGENTS.md", &["rules"])),
    ("an agent's file", "1024 KiB", |shop| with_huge(shop, "agents/a.md", &["agents", "agents"])),
    ("agents", "5000", |shop| {
        many(&shop.checkout, "md").map(|()| shop.command(&["agents", "src"]))
    }),
    ("a source file", "1024 KiB", |shop| with_huge(shop, "a.rs", &["distill", "a.rs"])),
    ("nested source", "nest", |shop| {
        write(&shop.checkout.join("a.ts"), "f(".repeat(400_000))?;
        Ok(shop.command(&["distill", "a.ts"]))
    }),
    ("a query", "src/cart.rs", |shop| {
        write(&shop.project.beside("input"), "the total of a cart ")?;
        from_huge(shop, &["scope"])
    }),
    ("a command", "too-", |shop| {
        Ok(shop.command(&["check-command", "--", &"a".repeat(100_000), &"a".repeat(100_000)]))
    }),
    ("a nested command", "too-", |shop| {
        Ok(shop.command(&["check-command", "--", &"( ".repeat(50_000)]))
    }),
    ("a hook's payload", "{}", |shop| from_huge(shop, &["hook", "claude"])),
    ("a message", "16 MiB", |shop| {
        // All of it is read to find the next line, and a file that large would time the page cache.
        let (serve, mut piped) = (shop.command(&["serve"]), Command::new("sh"));
        piped.args(["-c", &format!(r#"head -c {HUGE} /dev/zero | "$0" serve"#)]);
        piped.arg(serve.get_program());
        Ok(piped)
    }),
    ("a goal", "20000", |shop| Ok(shop.command(&["matrix", "next", &"tea ".repeat(30_000)]))),
    ("a change", "5000 files", |shop| {
        many(&shop.sandbox("SHOP-1"), "rs").map(|()| shop.command(&["check", "SHOP-1"]))
    }),
    ("a changed file", "MiB", |shop| {
        with_huge(shop, "../sandbox-SHOP-1/src/a.rs", &["check", "SHOP-1"])
    }),
    ("a test report", "limit", |shop| {
        let runner = format!(
            "echo '<testsuite>' >$PITCREW_REPORTS/a.xml; truncate -s {HUGE} $PITCREW_REPORTS/a.xml"
        );
        write(&shop.sandbox("SHOP-1").join("tests/run.sh"), runner)?;
        Ok(shop.command(&["check", "SHOP-1"]))
    }),
    ("paths to discard", "1000", |shop| {
        Ok(shop.command(&[vec!["discard", "SHOP-1"], vec!["a"; 5000]].concat()))
    }),
    ("a pipeline", "50 steps", |shop| {
        let steps = Vec::from_iter(
            (0..5000).map(|n| json!({"id": format!("s{n}"), "server": "a", "tool": "b"})),
        );
        call(shop, "execute_parallel_pipeline", &json!({"steps": steps}))
    }),
    ("a service's reply", "32 MiB", |shop| {
        let (site, mut command) = (
            Site::serve(|_| Response::text(200, "application/json", &" ".repeat(100 << 20))),
            shop.command(&["do", "SHOP-2"]),
        );
        command.env("JIRA_URL", &site.url).env("JIRA_API_TOKEN", "made-up");
        Ok(command)
    }),
];

/// These answer, or pass over the one input, and go on. All others fail.
const GO_ON: &[&str] = &[
    "a rules file",
    "a source file",
    "nested source",
    "a query",
    "a hook's payload",
    "a message",
    "a pipeline",
];

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let (patience, mut slowest, mut faults) =
        (trial.count(5, 30), (Duration::ZERO, ""), Vec::new());
    for &(name, refusal, make) in LIMITS {
        let shop = Shop::new(trial, &[])?;
        shop.work("SHOP-1", &[Stage::Do])?;
        let (mut call, started) = (capped(&shop, &make(&shop)?, patience)?, Instant::now());
        let said = Said::by(&mut call)?;
        slowest = slowest.max((started.elapsed(), name));
        let codes = if GO_ON.contains(&name) { 0..=0 } else { 1..=3 };
        if !said.code.is_some_and(|code| codes.contains(&code)) || !said.text.contains(refusal) {
            faults.push(format!(
                "{name}: {:?} {}",
                said.code,
                said.text.chars().take(400).collect::<String>()
            ));
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(format!(
        "{} limits held within {} MiB; the slowest was {} at {:.1?}",
        LIMITS.len(),
        MAX_KIB >> 10,
        slowest.1,
        slowest.0
    ))
}

/// `call`, which the system ends past the caps. It reads the file `input`, if there is one.
fn capped(shop: &Shop, call: &Command, seconds: usize) -> Result<Command> {
    let mut capped = shop.project.command("sh");
    capped.args(["-c", &format!(r#"ulimit -d {MAX_KIB} && exec timeout {seconds} "$@""#), "sh"]);
    capped.arg(call.get_program()).args(call.get_args());
    capped.envs(call.get_envs().filter_map(|(name, value)| Some((name, value?))));
    capped.stdin(
        File::options().create(true).append(true).read(true).open(shop.project.beside("input"))?,
    );
    Ok(capped)
}

/// It takes no room on the disk.
fn huge(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path.with_file_name(""))?;
    Ok(File::options().create(true).append(true).open(path)?.set_len(HUGE)?)
}

fn with_huge(shop: &Shop, file: &str, arguments: &[&str]) -> Result<Command> {
    huge(&shop.checkout.join(file)).map(|()| shop.command(arguments))
}

fn from_huge(shop: &Shop, arguments: &[&str]) -> Result<Command> {
    with_huge(shop, "../input", arguments)
}

fn many(top: &Path, extension: &str) -> Result<()> {
    (0..6000).try_for_each(|n| write(&top.join(format!("src/{n}.{extension}")), ""))
}

fn call(shop: &Shop, tool: &str, arguments: &serde_json::Value) -> Result<Command> {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    write(&shop.project.beside("input"), format!("{request}\n")).map(|()| shop.command(&["serve"]))
}
