//! The use cases on real repositories.
#![allow(clippy::unwrap_used)]

mod backends;
mod old_names;
mod plan;
mod replies;
mod rules;
mod run;
mod settings;

use pitcrew_crew::{Crew, Error, Outcome, WorkRequest};
use pitcrew_testkit::Project;

const READY: &str = "# Round totals\n\nChange `src/cart.rs`.\n\nDone when:\n\
                     - Totals have two decimals\n- A negative price is rejected\n";
const PLAN: &str = "../sandbox-SHOP-1/.mcp-plan-SHOP-1.md";

fn shop(files: &[(&str, &str)]) -> Project {
    Project::new(
        &[&[(".tickets/SHOP-1.md", READY), ("src/cart.rs", "fn total() {}\n")], files].concat(),
    )
}

fn open(project: &Project) -> pitcrew_crew::Project {
    Crew::new(Some(project.beside("home")), None).open(Some(&project.path())).unwrap()
}

async fn work(project: &Project, change: impl FnOnce(&mut WorkRequest)) -> Result<Outcome, Error> {
    let mut request = WorkRequest::default();
    request.ticket = Some("SHOP-1".into());
    change(&mut request);
    open(project).work(request).await
}

async fn plan(project: &Project) -> String {
    work(project, |_| {}).await.unwrap();
    project.scrub(&project.read(PLAN))
}
