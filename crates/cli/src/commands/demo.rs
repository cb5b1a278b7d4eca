use std::path::Path;

use pitcrew_crew::{CheckRequest, CommitRequest, Crew, HistoryQuery, RepairRequest, WorkRequest};
use pitcrew_storage::write_atomic;
use serde::Serialize;
use serde_json::{Value, json};

use crate::exit::Failure;
use crate::output::Output;

const READY: &str = include_str!("../../demo/SHOP-2.md");
const VAGUE: &str = include_str!("../../demo/SHOP-1.md");
const FIRST_ATTEMPT: &str = include_str!("../../demo/first.rs");
const FIX: &str = include_str!("../../demo/fixed.rs");
const KEY: &str = "SHOP-2";

const FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\nCargo.lock\n"),
    (".tickets/SHOP-1.md", VAGUE),
    (".tickets/SHOP-2.md", READY),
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

    output.remark(format_args!("==> A ticket\n\n{READY}"))?;
    let planned = project.work(request_for(KEY)).await?;
    story.tell("do SHOP-2", &planned)?;
    if let Some(plan) = &planned.plan_path {
        build(&crew, &plan.with_file_name("src/lib.rs"), &mut story).await?;
    }

    output.remark(format_args!("==> A vague ticket gets questions, and no plan\n\n{VAGUE}"))?;
    story.tell("do SHOP-1", &project.work(request_for("SHOP-1")).await?)?;
    // The JSON is in the order of the tickets.
    story.results.rotate_right(1);

    let mut query = HistoryQuery::default();
    query.ticket = Some(KEY.to_owned());
    write_atomic(&folder.path().join("evidence.html"), project.report(query).await?)?;
    let kept = folder.keep();
    output.remark(format_args!(
        "==> Open {} to see what a reviewer sees. Delete that folder when you are done.",
        kept.join("evidence.html").display()
    ))?;
    if output.json {
        output.results(story.results.into_iter())?;
    }
    Ok(())
}

fn request_for(key: &str) -> WorkRequest {
    let mut request = WorkRequest::default();
    request.ticket = Some(key.to_owned());
    request
}

async fn build(crew: &Crew, source: &Path, story: &mut Story) -> Result<(), Failure> {
    let ticket = crew.matrix(source.parent(), Some(KEY))?;
    story.output.remark(format_args!(
        "==> A first attempt. The code is wrong, and its test passes all the same\n\n\
        The edits are scripted. The checks and their `cargo test` runs are real.\n\n{FIRST_ATTEMPT}"
    ))?;
    write_atomic(source, FIRST_ATTEMPT)?;
    story.tell("check SHOP-2", &ticket.check(CheckRequest::default()).await?)?;
    // The prompt for the coder says again what the check has just said, so only the JSON has it.
    story.results.push(json!(ticket.repair(RepairRequest::default()).await?));

    story.output.remark(format_args!("==> A test of the result, and the code mended\n\n{FIX}"))?;
    write_atomic(source, FIX)?;
    story.tell("check SHOP-2", &ticket.check(CheckRequest::default()).await?)?;
    story.tell("commit SHOP-2", &ticket.commit(CommitRequest::default()).await?)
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
