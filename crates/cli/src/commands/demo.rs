use std::fs;
use std::path::Path;

use pitcrew_crew::{CheckRequest, CommitRequest, Crew, RepairRequest, WorkRequest};
use pitcrew_storage::write_atomic;
use serde::Serialize;
use serde_json::{Value, json};

use crate::exit::Failure;
use crate::output::Output;

const VAGUE: &str = include_str!("../../demo/SHOP-1.md");
const READY: &str = include_str!("../../demo/SHOP-2.md");
const FIRST_ATTEMPT: &str = include_str!("../../demo/first.rs");
const FIX: &str = include_str!("../../demo/fixed.rs");
const KEY: &str = "SHOP-2";

const FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\nCargo.lock\n"),
    (".tickets/SHOP-1.md", VAGUE),
    (".tickets/SHOP-2.md", READY),
    ("AGENTS.md", include_str!("../../demo/rules.md")),
    ("Cargo.toml", include_str!("../../demo/manifest.toml")),
    ("src/lib.rs", include_str!("../../demo/lib.rs")),
];

/// Shows each step as it is taken, or keeps it for the JSON at the end.
struct Story {
    output: Output,
    results: Vec<Value>,
}

pub(super) async fn run(crew: &Crew, output: Output) -> Result<(), Failure> {
    let folder = tempfile::Builder::new().prefix("pitcrew-demo-").tempdir()?;
    let shop = folder.path().join("shop");
    let crew = crew.clone().with_home(folder.path().join("home"));
    for (name, content) in FILES {
        write_atomic(&shop.join(name), content)?;
    }
    let project = crew.init(&shop)?;
    let mut story = Story { output, results: Vec::new() };

    for (key, heading, ticket) in
        [("SHOP-1", "A vague ticket", VAGUE), (KEY, "A ready ticket", READY)]
    {
        let mut request = WorkRequest::default();
        request.ticket = Some(key.to_owned());
        let outcome = project.work(request).await?;
        output.remark(format_args!("==> {heading}\n\n{ticket}"))?;
        story.tell(&format!("do {key}"), &outcome)?;
        if let Some(plan) = &outcome.plan_path {
            output.remark(format_args!("==> Its plan\n\n{}", fs::read_to_string(plan)?))?;
            build(&crew, &plan.with_file_name("src/lib.rs"), &mut story).await?;
        }
    }
    output.remark(format_args!(
        "==> Look around in {}, and delete it when done.",
        folder.keep().display()
    ))?;
    if output.json {
        output.results(story.results.into_iter())?;
    }
    Ok(())
}

async fn build(crew: &Crew, source: &Path, story: &mut Story) -> Result<(), Failure> {
    let matrix = crew.matrix(source.parent(), Some(KEY))?;
    story.output.remark("==> A first attempt, which forgets a criterion\n\nThe coder's edits are scripted. The checks and their `cargo test` runs are real.\n")?;
    write_atomic(source, FIRST_ATTEMPT)?;
    story.tell("check SHOP-2", &matrix.check(CheckRequest::default()).await?)?;
    story.tell("repair SHOP-2", &matrix.repair(RepairRequest::default()).await?)?;

    story.output.remark("==> The scripted fix\n")?;
    write_atomic(source, FIX)?;
    story.tell("check SHOP-2", &matrix.check(CheckRequest::default()).await?)?;
    story.tell("commit SHOP-2", &matrix.commit(CommitRequest::default()).await?)
}

impl Story {
    fn tell(
        &mut self,
        command: &str,
        result: &(impl std::fmt::Display + Serialize),
    ) -> Result<(), Failure> {
        self.results.push(json!(result));
        Ok(self.output.remark(format_args!("$ pitcrew {command}\n{result}\n"))?)
    }
}
