use std::ffi::OsString;

use pitcrew_crew::{Crew, Error, RunRequest};
use pitcrew_sandbox::{Confinement, Executor, Job, RunOutput};

use crate::{shop, work};

/// A system that cannot confine.
struct Bare;

impl Executor for Bare {
    fn confinement(&self) -> Confinement {
        Confinement::Unconfined
    }

    fn run(&self, job: &Job<'_>) -> Result<RunOutput, pitcrew_sandbox::Error> {
        panic!("{} was run", job.line)
    }

    fn start_self(&self, _: &[OsString]) -> Result<(), pitcrew_sandbox::Error> {
        Ok(())
    }
}

#[tokio::test]
async fn a_team_can_refuse_to_run_unconfined() {
    let project = shop(&[(".mcp-agent.json", r#"{"policy": {"requireConfinement": true}}"#)]);
    work(&project, |_| {}).await.unwrap();
    let crew = Crew::new(Some(project.beside("home")), None).with_executor(Bare);
    let mut request = RunRequest::default();
    (request.command, request.ticket) = ("ls".into(), Some("SHOP-1".into()));
    let result = crew.open(Some(&project.path())).unwrap().run_command(request).await;
    assert!(matches!(result, Err(Error::NotConfined(Confinement::Unconfined))), "{result:?}");
}
