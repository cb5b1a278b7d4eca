//! The tests' traffic with the stand-ins, against the schemas of the services' makers.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::forge::server::Gitea;
use crate::{peers, repositories, workspace};

const PACKAGES: &[&str] =
    &["@octokit/openapi@24.0.0", "@octokit/graphql-schema@16.0.0", "@atlaskit/adf-schema@57.7.22"];
/// Each is a repository, a commit and a file. Atlassian has its schema in no repository, so this is a copy.
const JIRA: [&str; 3] = [
    "salto-io/jira-swaggers",
    "e9edd0efc751bbc5b2a2c33f8755f9ed04e14158",
    "platform-swagger.v3.json",
];
const LINEAR: [&str; 3] = [
    "linear/linear",
    "8335e09a17dd8aa351dace3d05a94a55e78dad2a",
    "packages/sdk/src/schema.graphql",
];
/// The modules whose tests talk to the stand-ins.
const TESTS: &[&str] = &["services::", "forge::", "hosts::", "linear::", "trackers::"];

pub(super) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [traffic, gitea] = ["traffic.jsonl", "gitea.json"].map(|name| folder.path().join(name));
    let tests = ["test", "--workspace", "--test=it", "--quiet", "--"];
    workspace::run(
        workspace::cargo().args(tests).args(TESTS).env("PITCREW_TEST_TRAFFIC", &traffic),
    )?;

    fs::write(&gitea, Gitea::start()?.schema()?)?;
    let packages = peers::node_files(PACKAGES)?;
    let file = |[name, commit, path]: [&str; 3]| {
        anyhow::Ok(repositories::files(name, commit, &[path])?.join(path))
    };
    let python = peers::python(&["graphql-core==3.2.6", "jsonschema==4.25.1"])?.join("python");
    workspace::run(Command::new(python).args([
        workspace::root().join("xtask/scripts/schemas.py"),
        traffic,
        packages.join("0/package/generated/api.github.com.json"),
        packages.join("1/package/schema.graphql"),
        gitea,
        file(JIRA)?,
        packages.join("2/package/dist/json-schema/v1/full.json"),
        file(LINEAR)?,
    ]))
}
