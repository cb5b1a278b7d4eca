//! Real hook managers and build tools, which expect more than a sandbox gives by itself.

use pitcrew_testkit::Project;
use serde_json::json;

use crate::matrix::Session;
use crate::matrix::hooks::{git, passed, project};
use crate::{assert_has, show, with_rust};

const FORMAT: (&str, &str) = ("format.sh", "sed -i 's/  */ /g' \"$@\"\n");
const CHECKS: (&str, &str) = (".mcp-agent.json", r#"{"checks": "make test"}"#);
const IGNORED: (&str, &str) = (".gitignore", "node_modules\n.turbo\n.nx\n.venv\n");

/// Runs `line` in the checkout as its user would, and commits what that leaves.
fn as_user(project: &Project, line: &str) {
    let mut command = project.command("sh");
    let with_certificates = with_rust(project, &[]);
    command.envs(with_certificates.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let line =
        format!("{line} && git add --all && git commit --no-verify --allow-empty -m Install");
    let output = command.args(["-c", &line]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn assert_commits_formatted(project: Project) {
    let config = project.read(".git/config");
    let mut session = passed(project);
    let reply = session.ok("commit", json!({}));
    let warning = "the pre-commit hook changed src/cart.rs, and that passed a new check";
    assert_eq!(reply["warnings"], json!([warning]));
    assert_eq!(git(&session, &["show", "HEAD:src/cart.rs"]), "pub fn total() -> u64 {\n 1\n}");
    assert_eq!(git(&session, &["status", "--short"]) + &git(&session, &["stash", "list"]), "");
    assert_eq!(session.project.read(".git/config"), config);
}

#[test]
#[ignore = "needs npm and its registry"]
fn husky_with_lint_staged() {
    let manifest = json!({
        "scripts": {"prepare": "husky"},
        "devDependencies": {"husky": "9.1.7", "lint-staged": "16.4.0"},
        "lint-staged": {"*.rs": "sh format.sh"},
    });
    let hook = (".husky/pre-commit", "npx lint-staged\n");
    let project =
        project(&[FORMAT, CHECKS, IGNORED, hook, ("package.json", &manifest.to_string())]);
    as_user(&project, "npm install --no-audit");
    assert_commits_formatted(project);
}

#[test]
#[ignore = "needs npm and its registry"]
fn lefthook() {
    let manifest = json!({
        "scripts": {"prepare": "lefthook install"},
        "devDependencies": {"lefthook": "2.3.3"},
    });
    let settings = "pre-commit:\n  commands:\n    format:\n      glob: '*.rs'\n      \
                    run: sh format.sh {staged_files}\n      stage_fixed: true\n";
    let files = [("lefthook.yml", settings), ("package.json", &manifest.to_string())];
    let project = project(&[&[FORMAT, CHECKS, IGNORED], &files[..]].concat());
    as_user(&project, "npm install --no-audit");
    assert_commits_formatted(project);
}

/// The hook's repository is gone by the time of the commit, so only the user's cache can serve.
#[test]
#[ignore = "needs uv and its registry"]
fn pre_commit() {
    let project = project(&[FORMAT, CHECKS, IGNORED]);
    let hook = "- {id: format, name: format, language: system, entry: sh format.sh, files: .rs$}\n";
    project.write("../hooks/.pre-commit-hooks.yaml", hook);
    let settings = json!({"repos": [{"repo": project.beside("hooks"), "rev": "v1", "hooks": [{"id": "format"}]}]});
    project.write(".pre-commit-config.yaml", &settings.to_string());
    as_user(
        &project,
        "(cd ../hooks && git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -m A && git tag v1) \
         && uv venv -q && uv pip install -q pre-commit==4.7.0 && .venv/bin/pre-commit install --install-hooks \
         && rm -rf ../hooks",
    );
    assert_commits_formatted(project);
}

fn assert_tests_pass_in_workspace(script: &str, package: &str, settings: (&str, &str)) {
    let manifest = json!({
        "name": "shop",
        "packageManager": "npm@10.8.2",
        "workspaces": ["packages/*"],
        "scripts": {"test": script},
    });
    let member = r#"{"name": "cart", "version": "1.0.0", "scripts": {"test": "echo cart-tested"}}"#;
    let files = [("package.json", &*manifest.to_string()), ("packages/cart/package.json", member)];
    let project = project(&[&[IGNORED, settings], &files[..]].concat());
    as_user(&project, &format!("npm install --no-audit --package-lock-only --save-dev {package}"));
    let session = Session::on_ticket(project);
    let mut test = with_rust(&session.project, &["exec", "SHOP-1", "--", "npm test"]);
    assert_has(&show(&session.project, &mut test), &["Passed", "cart-tested"]);
}

#[test]
#[ignore = "needs npm and its registry"]
fn turborepo_keeps_its_cache_out_of_the_checkout() {
    let settings = ("turbo.json", r#"{"tasks": {"test": {}}}"#);
    assert_tests_pass_in_workspace("turbo run test", "turbo@2.11.14", settings);
}

#[test]
#[ignore = "needs npm and its registry"]
fn nx_keeps_its_cache_out_of_the_checkout() {
    let settings = ("nx.json", r#"{"targetDefaults": {"test": {"cache": true}}}"#);
    assert_tests_pass_in_workspace("nx run cart:test", "nx@24.1.1", settings);
}
