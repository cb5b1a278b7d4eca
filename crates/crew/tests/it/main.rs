//! The use cases on real repositories.
#![allow(clippy::unwrap_used)]

mod plan;
mod replies;
mod rules;
mod run;
mod settings;

use pitcrew_crew::{Crew, Error, Order, Outcome};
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

async fn work(project: &Project, change: impl FnOnce(&mut Order)) -> Result<Outcome, Error> {
    let mut order = Order::default();
    order.ticket = Some("SHOP-1".into());
    change(&mut order);
    open(project).work(order).await
}

async fn plan(project: &Project) -> String {
    work(project, |_| {}).await.unwrap();
    project.scrub(&project.read(PLAN))
}
