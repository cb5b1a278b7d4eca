use pitcrew_crew::{Crew, Order};
use pitcrew_storage::write_atomic;

use crate::exit::Failure;
use crate::output::Output;

const VAGUE: &str = include_str!("../../demo/SHOP-1.md");
const READY: &str = include_str!("../../demo/SHOP-2.md");

const FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\nCargo.lock\n"),
    (".tickets/SHOP-1.md", VAGUE),
    (".tickets/SHOP-2.md", READY),
    ("AGENTS.md", include_str!("../../demo/rules.md")),
    ("Cargo.toml", include_str!("../../demo/manifest.toml")),
    ("src/lib.rs", include_str!("../../demo/lib.rs")),
];

pub(super) async fn run(output: Output) -> Result<(), Failure> {
    let folder = tempfile::Builder::new().prefix("pitcrew-demo-").tempdir()?;
    let shop = folder.path().join("shop");
    for (name, content) in FILES {
        write_atomic(&shop.join(name), content)?;
    }
    let project = Crew::new(None, None).init(&shop)?;

    let mut outcomes = Vec::new();
    for (key, heading, ticket) in
        [("SHOP-1", "A vague ticket", VAGUE), ("SHOP-2", "A ready ticket", READY)]
    {
        let mut order = Order::default();
        order.ticket = Some(key.to_owned());
        let outcome = project.work(order).await?;
        output
            .remark(format_args!("==> {heading}\n\n{ticket}\n$ pitcrew do {key}\n{outcome}\n"))?;
        if let Some(plan) = &outcome.plan_path {
            output.remark(format_args!("==> Its plan\n\n{}", std::fs::read_to_string(plan)?))?;
        }
        outcomes.push(outcome);
    }
    let folder = folder.keep();
    output.remark(format_args!(
        "==> Look around in {}, and delete it when done.",
        folder.display()
    ))?;
    if output.json {
        output.results(outcomes.into_iter())?;
    }
    Ok(())
}
