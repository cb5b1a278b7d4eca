//! What is released keeps working, and what it stored keeps opening.

mod interface;
mod stored;

use std::path::{Path, PathBuf};

use pitcrew_testkit::{Project, Response, Site};
use serde_json::Value;

use crate::pitcrew;

fn workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// What a command prints with `--json`, whatever its verdict.
#[track_caller]
fn json(project: &Project, arguments: &[&str]) -> Value {
    let ollama = Site::serve(|_| Response::json(200, Value::Null));
    let mut command = pitcrew(project, &[&["--json"], arguments].concat());
    let output = command.env("OLLAMA_HOST", &ollama.url).output().unwrap();
    assert!(output.status.code().is_some_and(|code| code < 3), "{arguments:?}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{arguments:?}: {output:?}"))
}
