//! Ten times the input costs no more than ten times as much.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::Trial;
use super::shop::{Shop, Stage, write};

/// Ten, and room for noise.
const MAX_RATIO: f64 = 12.0;
/// The cheapest counts, since a busy machine only ever adds to a cost.
const RUNS: usize = 3;

/// Makes an input of this many units, and gives the call.
type Input = fn(&Shop, usize) -> Result<&'static [&'static str]>;

const INPUTS: &[(&str, Input)] = &[
    ("ticket", |shop, units| {
        let prose: String = (0..units * 4)
            .map(|n| format!("## Part {n}\n\nThe *total* of `cart_{n}` is off.\n\n"))
            .collect();
        let criteria: String =
            (0..units / 20).map(|n| format!("- Cart {n} is rejected\n")).collect();
        write(
            &shop.checkout.join(".tickets/SHOP-2.md"),
            format!("# Count\n\n{prose}## Done when\n{criteria}"),
        )?;
        Ok(&["do", "SHOP-2", "--developer"])
    }),
    ("diff", |shop, units| {
        let sandbox = shop.sandbox("SHOP-1");
        (0..units).try_for_each(|n| write(&sandbox.join(format!("src/m{n}.rs")), source(n)))?;
        write(&sandbox.join("src/cart.rs"), (0..units).map(source).collect::<String>())?;
        Stage::Check.prepare(shop, "SHOP-1").map(|()| &["check", "SHOP-1"][..])
    }),
    ("log", |shop, units| {
        write(
            &shop.sandbox("SHOP-1").join("log"),
            "test cart::total ... FAILED: token is 12345678\n".repeat(units * 200),
        )?;
        Ok(&["exec", "SHOP-1", "--", "cat log"])
    }),
    ("repository", |shop, units| {
        (0..units * 3).try_for_each(|n| {
            write(&shop.checkout.join(format!("src/{}/m{n}.rs", n % 50)), source(n))
        })?;
        shop.project.commit(&[]);
        shop.project.git(&["push"]);
        Stage::Do.prepare(shop, "SHOP-2").map(|()| &["do", "SHOP-2"][..])
    }),
];

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let (units, mut seen, mut worst) = (trial.count(300, 20), Vec::new(), 0.0_f64);
    for (name, make) in INPUTS {
        let cost = |units: usize| -> Result<[f64; 2]> {
            let shop = Shop::new(trial, &[])?;
            shop.work("SHOP-1", &[Stage::Do])?;
            let mut command = shop.command(make(&shop, units)?);
            // This makes it a real fork. A child that borrows our memory until it starts inherits our peak.
            command.gid(rustix::process::getgid().as_raw());
            let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
            ensure!(ended.status.success(), "the {name} of {units} units gave {}", ended.status);
            Ok([
                (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
                ended.rusage.maxrss as f64,
            ])
        };
        let least = |units: usize| {
            (0..RUNS).try_fold([f64::MAX; 2], |least, _| {
                cost(units).map(|cost| [0, 1].map(|kind| least[kind].min(cost[kind])))
            })
        };
        let (small, large) = (least(units)?, least(units * 10)?);
        let [time, memory] = [0, 1].map(|kind| large[kind] / small[kind]);
        worst = worst.max(time).max(memory);
        seen.push(format!("{name} {time:.1} and {memory:.1}"));
    }
    let seen = format!("processor time and memory grew by: {}", seen.join("; "));
    ensure!(worst <= MAX_RATIO, "{seen}");
    Ok(seen)
}

fn source(n: usize) -> String {
    format!(
        "pub fn total_{n}(prices: &[u64]) -> u64 {{\n    prices.iter().sum::<u64>() + {n}\n}}\n\n#[test]\nfn adds_{n}() {{\n    assert_eq!(total_{n}(&[]), {n});\n}}\n"
    )
}
