//! Judges each argument as a command line in the working directory.
//!
//! `cargo run -p pitcrew-policy --example judge -- 'cargo test' 'rm -rf src'`
#![allow(clippy::print_stdout, reason = "it is a terminal program")]

use pitcrew_policy::{CommandPolicy, Context, Policy};

fn main() {
    let policy = Policy::default();
    let context = Context::new(".");
    for line in std::env::args().skip(1) {
        let verdict = policy.command(&line, &context);
        println!("{line}\n  {}: {}", verdict.decision, verdict.reason);
        verdict.alternative.iter().for_each(|alternative| println!("  {alternative}"));
    }
}
