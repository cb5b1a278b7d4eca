use serde_json::json;

use super::{CART, Team, assert_has, each};

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\npath = \"src/cart.rs\"\ndoctest = false\n";
const TESTS: &str = "#[test]\nfn adds() {\n    assert_eq!(shop::total(&[1, 2]), 3);\n}\n";

#[test]
fn a_refactoring_keeps_the_api_and_the_passing_tests() {
    let inline = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn empty() {\n        assert_eq!(crate::total(&[]), 0);\n    }\n}\n";
    let team = Team::new(&[
        ("Cargo.toml", MANIFEST),
        (".gitignore", "/target\nCargo.lock\n"),
        ("tests/total.rs", TESTS),
        ("src/cart.rs", &format!("{CART}{inline}")),
    ]);
    team.services.jira.put("SHOP-1", "Split the cart", "Move the sum out of src/cart.rs.", &[]);
    team.services.jira.set("SHOP-1", "labels", json!(["tech-debt"]));
    team.services.sonar.raise("", ("src/cart.rs", 1), "CRITICAL", "Too complex.");
    team.services.sonar.raise("", ("src/other.rs", 1), "CRITICAL", "Not our file.");
    assert_eq!(team.json(&["do", "SHOP-1"])["agent"], "refactor");
    assert_has(
        &team.plan(),
        &[
            "## Keep the behaviour",
            "src/cart.rs: pub fn total(",
            "src/cart.rs:1 high rust:S100: Too complex.",
        ],
    );
    assert!(!team.plan().contains("Not our file"));
    let rules = || each(&team.json(&["check", "SHOP-1"])["issues"], "rule").join(" ");

    team.edit(
        "src/cart.rs",
        &format!(
            "{}{inline}",
            CART.replace("-> u64", "-> u128").replace("iter()", "iter().map(|it| *it as u128)")
        ),
    );
    team.run(&["do", "SHOP-1", "--developer"]);
    assert_eq!(rules(), "api-changed");

    team.edit("src/sum.rs", CART);
    team.edit(
        "src/cart.rs",
        &format!("mod sum;\npub use sum::total;\n{}", inline.replace("cfg(test)", "cfg(windows)")),
    );
    assert_eq!(rules(), "test-lost");

    team.edit("src/sum.rs", &format!("{CART}{inline}"));
    team.edit("src/cart.rs", "mod sum;\npub use sum::total;\n");
    assert_eq!(rules(), "");
}
