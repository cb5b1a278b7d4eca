#[cfg(unix)]
mod ci;
pub(crate) mod coders;
pub(crate) mod collections;
mod editors;
#[cfg(unix)]
mod evidence;
#[cfg(unix)]
mod forge;
mod git;
mod gitpilot;
mod matrix;
mod ollama;
pub(crate) mod page;
mod runners;
#[cfg(unix)]
mod schemas;
mod services;
#[cfg(unix)]
mod shards;
pub(crate) mod transports;
#[cfg(unix)]
mod trx;

use anyhow::{Context, Result};
use clap::ValueEnum;
use pitcrew_testkit::Project;

use crate::{peers, workspace};

pub(crate) const MCP: &str = "mcp==2.4.1";
const TICKET: &str = "# Round totals\n\nDone when:\n- `total` rejects a negative price\n";

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Peer {
    /// The official Python MCP client, in both generations of the protocol
    Mcp,
    /// Claude Code, Codex, Gemini CLI and two ACP agents against a scripted model; and cargo test, npm test and pytest, confined
    Runners,
    /// agent-generator's bundle, `mb` on the same store, and GitPilot against a scripted model
    Matrix,
    /// Every state of evidence from one test runner for each language
    #[cfg(unix)]
    Evidence,
    /// The same from every known runner and toolchain, also behind task runners; and installers and commit hooks
    #[cfg(unix)]
    Stacks,
    /// The manual's recipes for PostgreSQL and Redis, with two tickets at once
    #[cfg(unix)]
    Databases,
    /// Real reports of xUnit, NUnit and MSTest, which `stacks` reads too
    #[cfg(unix)]
    Trx,
    /// The verdicts on the hollow and honest changes in `fixtures/proof`
    #[cfg(unix)]
    Proof,
    /// Three shards against one run, for every test runner that can be split
    #[cfg(unix)]
    Shards,
    /// A ticket's life in git, with a recent git, Git LFS and git-crypt
    Git,
    /// The files of `verify` against their schemas, the Action under act, and the GitLab template
    #[cfg(unix)]
    Ci,
    /// One issue on the real Gitea, from `do` to `clean`
    #[cfg(unix)]
    Forge,
    /// The stand-ins against their makers' schemas, which `services` does too
    #[cfg(unix)]
    Schemas,
    /// The presets' MCP servers against the stand-ins, and Chrome DevTools on Chromium
    Services,
    /// Real Ollama and a small real model, on agent-generator's bundle
    Ollama,
    /// The official clients over HTTP and SSE, and the conformance suite
    Transports,
    /// Three public collections of agents, beside Claude Code's own loader
    Agents,
    /// The three coding programs after `setup`, and the wizard in a terminal
    Editors,
    /// The evidence page in Chromium, wide and narrow
    Page,
}

pub(crate) fn run(peer: Peer, also: &[String]) -> Result<()> {
    match peer {
        Peer::Mcp => mcp(also),
        #[cfg(unix)]
        Peer::Evidence => evidence::of_each_language(),
        #[cfg(unix)]
        Peer::Stacks => evidence::of_all_tools(),
        #[cfg(unix)]
        Peer::Databases => evidence::with_databases(),
        #[cfg(unix)]
        Peer::Trx => trx::run(),
        #[cfg(unix)]
        Peer::Proof => evidence::of_labelled_changes(),
        #[cfg(unix)]
        Peer::Shards => shards::run(),
        Peer::Editors => {
            coders::test("editors::").and_then(|()| editors::run(&workspace::release()?))
        }
        Peer::Page => page::run(&workspace::release()?),
        Peer::Git => git::run(),
        #[cfg(unix)]
        Peer::Ci => ci::run(&workspace::release()?),
        #[cfg(unix)]
        Peer::Forge => forge::run(&workspace::release()?),
        #[cfg(unix)]
        Peer::Schemas => schemas::run(),
        Peer::Services => services::run(),
        Peer::Transports => transports::run(&workspace::release()?),
        Peer::Agents => collections::run(&workspace::release()?),
        Peer::Matrix => matrix::run(&workspace::release()?),
        Peer::Runners => {
            coders::test("agents::").and_then(|()| runners::run(&workspace::release()?))
        }
        Peer::Ollama => ollama::run(&workspace::release()?),
    }
}

fn mcp(also: &[String]) -> Result<()> {
    let (pitcrew, python) = (workspace::release()?, peers::python(&[MCP])?.join("python"));
    let project = Project::new(&[(".tickets/SHOP-1.md", TICKET), ("cart.rs", "fn total() {}\n")]);
    let mut targets = vec![(project.path(), "SHOP-1")];
    for target in also {
        let (folder, key) = target.rsplit_once('=').context("write --also as DIR=KEY")?;
        targets.push((std::path::absolute(folder)?, key));
    }
    for (folder, key) in targets {
        let mut client = project.command(&python);
        client.arg(workspace::root().join("xtask/scripts/mcp_client.py"));
        workspace::run(client.arg(&pitcrew).arg(folder).arg(key))?;
    }
    Ok(())
}
