//! Takes one change through the loop: plan, prompt, a check that fails, repair, and commit.
//!
//! Run it with `cargo run -p pitcrew-matrix-loop --example embed_loop`. It needs `git` and `bash`.
#![allow(clippy::print_stdout)]

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use pitcrew_checks::Patterns;
use pitcrew_matrix_loop::{
    BuildLoop, CheckRequest, CommitRequest, ContractSettings, Host, HostError, LoopLocation,
    PromptRequest, RepairRequest, Status,
};
use pitcrew_sandbox::{Access, Git, RunOutput, Sandbox, Snapshots};

/// A host with fixed settings. It does not confine its runs, so it suits only code that you trust.
struct PlainHost {
    scratch: PathBuf,
}

fn main() -> Result<(), HostError> {
    let project = tempfile::tempdir()?;
    let scratch = tempfile::tempdir()?;
    let write = |name: &str, text: &str| fs::write(project.path().join(name), text);
    write("greet.sh", "echo Hello\n")?;
    write("test.sh", "sh greet.sh | grep Hello\n")?;
    let repo = Git::init(project.path())?;

    let host = PlainHost { scratch: scratch.path().canonicalize()? };
    let snapshots = Snapshots::new(Git::new(&repo), repo.checkout().clone())?;
    let mut build_loop =
        BuildLoop::open(LoopLocation::new(snapshots, repo.state_dir(), None), &host)?;
    println!("{}\n", build_loop.plan("Greet the world in greet.sh")?);
    println!("{}\n", build_loop.prompt(&PromptRequest::default())?.text());

    // A coder would make these edits.
    write("greet.sh", "echo Goodbye, world\n")?;
    let verdict = build_loop.check(&CheckRequest::default())?;
    assert_eq!(verdict.status, Status::NeedsRepair);
    println!("{}\n", build_loop.repair(&RepairRequest::default())?.text());

    write("greet.sh", "echo Hello, world\n")?;
    println!("{}\n", build_loop.check(&CheckRequest::default())?);
    println!("{}", build_loop.commit(&CommitRequest::default())?);
    Ok(())
}

impl Host for PlainHost {
    fn terms(&self, _goal: &str) -> Result<ContractSettings, HostError> {
        let mut settings = ContractSettings::default();
        settings.commands = Some(vec!["sh test.sh".to_owned()]);
        Ok(settings)
    }

    fn briefing(&self, _goal: &str, _room: Option<usize>) -> Result<String, HostError> {
        Ok("Write POSIX shell.".to_owned())
    }

    fn patterns(&self) -> Result<Patterns, HostError> {
        Ok(Patterns::default())
    }

    fn trusts(&self, _command: &str) -> Result<bool, HostError> {
        Ok(true)
    }

    fn set_up(&self) -> Result<Option<String>, HostError> {
        Ok(None)
    }

    fn scratch(&self) -> Result<PathBuf, HostError> {
        Ok(self.scratch.clone())
    }

    fn run(
        &self,
        line: &str,
        place: &Sandbox,
        access: Access,
    ) -> Result<(RunOutput, PathBuf), HostError> {
        let (file, log) = tempfile::NamedTempFile::new_in(&self.scratch)?.keep()?;
        let status = Command::new("bash")
            .args(["-c", &format!("{}\n{line}", access.prelude)])
            .current_dir(&place.path)
            .stdout(file.try_clone()?)
            .stderr(file)
            .status()?;
        Ok((RunOutput::new(status.code(), &fs::read_to_string(&log)?), log))
    }

    fn commit(&self, _message: &str) -> Result<(), HostError> {
        Err("only a ticket's change is committed to git, and this host has no tickets".into())
    }
}
