//! A project's own scripts, tasks, aliases and variables.

use std::fs;
use std::os::unix::fs::symlink;

use crate::Sandbox;

fn sandbox_with(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in files {
        let path = sandbox.context.sandbox.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    sandbox
}

#[test]
fn a_script_of_the_sandbox_is_judged_by_its_name_and_arguments() {
    let names =
        ["tools/report.sh", "tools/deploy.sh", "deploy/go.sh", "bin/setup", "src/shop/cli.py"];
    let sandbox = sandbox_with(&names.map(|name| (name, "")));
    sandbox.check([
        "allow: bash tools/report.sh --weekly",
        "allow: chmod +x tools/report.sh && ./tools/report.sh",
        "allow: cd tools && uv run sh -e report.sh",
        "allow: go build -o shop . && ./shop version",
        "allow: make && ./build/cart_test",
        "allow: python -m shop.cli --help-all",
        "allow: .venv/bin/pytest && node_modules/.bin/eslint .",
        "allow: php -l src/DeleteCart.php",
        "ask: ./shop version",
        "ask: python -m shop.missing",
        "ask: ./tools/deploy.sh",
        "ask: bash deploy/go.sh",
        "ask: bin/setup",
        "ask: tools/report.sh --weekly --upload",
        "ask: tools/report.sh reset",
        "ask: .venv/bin/aws sts get-session-token",
        "ask: echo 'rm -r src' > test.sh; bash test.sh",
        "ask: echo 'rm -r src' | tee tools/report.sh; tools/report.sh",
        "ask: echo 'rm -r src' > .venv/bin/activate; source .venv/bin/activate",
        "ask: bash < tools/report.sh",
        "ask: /opt/tools/test.sh",
        "deny: bash outside/test.sh",
        "deny: outside/test.sh",
        "deny: scripts/test ../project",
        "deny: tools/report.sh -o/etc/report",
        "deny: ./git push --force",
    ]);
}

#[test]
fn a_task_passes_if_its_own_runner_declares_it() {
    let sandbox = sandbox_with(&[
        ("Makefile", "garden: sow\n\twater: x\nadd:\nship-it:\n"),
        ("src/justfile", "@weed bed='a':\n  echo\n"),
        ("composer.json", "{\n \"name\": \"a/b\",\n \"scripts\": {\n  \"sniff\": \"phpcs\"\n }\n}"),
        ("pyproject.toml", "[project.scripts]\nshop = 'shop:main'\n[tool.other]\naws = '1'\n"),
        ("../elsewhere/Makefile", "foreign:\n"),
    ]);
    symlink("../../elsewhere/Makefile", sandbox.context.sandbox.join("tests/Makefile")).unwrap();
    sandbox.check([
        "allow: make garden",
        "allow: cd src && just weed",
        "allow: composer sniff",
        "allow: cd src && composer sniff -d ..",
        "ask: composer sniff --working-dir=src",
        "allow: uv run shop report",
        "ask: make gard",
        "ask: make water",
        "ask: make ship-it",
        "ask: make -C src garden",
        "ask: make -C tests foreign",
        "ask: just garden",
        "ask: yarn garden",
        "ask: composer name",
        "ask: uv run aws",
        "ask: uv run shop deploy",
    ]);
}

#[test]
fn mise_runs_a_task_by_its_name_alone_unless_a_subcommand_has_that_name() {
    let tasks = ["garden", "deploy", "publish", "implode", "x", "edit"];
    let config = tasks.map(|name| format!("[tasks.{name}]\nrun = 'true'\n")).concat();
    sandbox_with(&[("mise.toml", &config), (".mise/tasks/test/unit", "")]).check([
        "allow: mise garden --weekly",
        "allow: mise test:unit",
        "allow: mise tasks deploy --json",
        "ask: mise lint",
        "ask: mise deploy",
        "ask: mise garden ::: deploy",
        "ask: mise garden --shell=./sh",
        "ask: mise implode",
        "ask: mise x -- reboot",
        "ask: mise tasks edit garden",
        "ask: mise tasks run deploy",
        "deny: mise publish",
        "deny: mise garden ../project",
    ]);
}

#[test]
fn a_name_that_says_containers_or_lost_data_is_asked_about() {
    let scripts = ["docker-build.sh", "reset-test-db.sh", "deploy_test.sh", "report.sh"];
    let mut files = scripts.map(|name| (name, "")).to_vec();
    files.push(("Makefile", "docker:\nup:\ndb-recreate:\n"));
    let mut sandbox = sandbox_with(&files);
    sandbox.context.scripts.push("cdk".into());
    sandbox.check([
        "allow: make all test-release build-images-index",
        "allow: python tests/test_docker.py && ruby test/delete_test.rb",
        "allow: npm run cdk synth && npm run test:unit -- upload",
        "allow: ./report.sh -v --dropout 1 --no-delete",
        "ask: make docker",
        "ask: make up",
        "ask: make build-image",
        "ask: make db-recreate",
        "ask: make build-and-release",
        "ask: make kill-all",
        "ask: npm run build:docker",
        "ask: npm run cdk deploy",
        "ask: ./docker-build.sh",
        "ask: ./reset-test-db.sh",
        "ask: ./deploy_test.sh",
        "ask: ./report.sh --verbose release",
        "ask: ./report.sh --weekly --delete",
    ]);
}

#[test]
fn a_live_environment_is_asked_about() {
    sandbox_with(&[("report.sh", "")]).check([
        "allow: NODE_ENV=production npm run build",
        "allow: pytest --env=test -k production",
        "allow: git ls-files --stage src/live",
        "allow: SERVER_PORT=3001 TEST_DATABASE_URL=postgres://localhost/test pytest",
        "ask: NODE_ENV=production prisma migrate dev",
        "ask: RAILS_ENV=production bin/rails test",
        "ask: ENV=prod ./report.sh",
        "ask: ./report.sh --env staging",
        "ask: pytest --env=production",
        "ask: python manage.py test --settings shop.settings.production",
        "ask: make test-e2e-prod",
        "ask: TEST_DATABASE_URL=postgres://db.example.com/shop pytest",
        "ask: DB_SERVER=db.example.com pytest",
    ]);
}

#[test]
fn a_cargo_alias_is_judged_as_what_it_stands_for() {
    let config = r#"[alias]
tidy = "run --package xtask -- tidy"
strict = ["clippy", "--", "-Dwarnings"]
out = "publish --no-verify"
send = "run -p xtask -- deploy"
login = "test"
long = ["test",
  "--config", "a=b"]
again = "again"
"#;
    sandbox_with(&[(".cargo/config.toml", config)]).check([
        "allow: cargo tidy --check",
        "allow: cd src && cargo +nightly strict",
        "deny: cargo out",
        "deny: cargo tidy ../project",
        "deny: cargo again",
        "ask: cargo send",
        "ask: cargo login",
        "ask: cargo long",
        "ask: cargo unheard-of",
    ]);
}

#[test]
fn a_projects_own_variable_passes_with_a_plain_value() {
    Sandbox::new().check([
        "allow: RUN_SLOW_TESTS=1 SHOP_BACKEND=sqlite cargo test",
        "allow: export SNAPSHOT_DIR=tests/snapshots; pytest",
        "allow: DATABASE_URL=postgres://shop@localhost:5432/test REDIS_HOST=localhost pytest",
        "allow: CC=clang make test TARGET=small",
        "deny: SNAPSHOT_DIR=../project pytest",
        "deny: DATABASE_URL=sqlite:////etc/shop.db pytest",
        "ask: DATABASE_URL=postgres://localhost@db.example.com/shop pytest",
        "ask: DATABASE_URL='postgres://localhost/shop?host=example.com' pytest",
        "ask: PATH=a://localhost/:bin git status",
        "ask: SHOP_HOOK=./hook.sh pytest",
        "ask: SHOP_RUNNER=reboot pytest",
        "ask: SHOP_STAGE=production pytest",
        "ask: SHOP_API_TOKEN=abc pytest",
        "ask: DEPLOY=1 make",
        "ask: HUSKY=0 git commit -m wip",
        "ask: SKIP=ruff git commit -m wip",
        "ask: LD_PRELOAD=hook.so ls",
        "ask: CC=./cc make",
        "ask: npm_config_registry=other npm ci",
    ]);
}

#[test]
fn the_reason_is_true_and_the_advice_is_something_else() {
    let sandbox = sandbox_with(&[("env.sh", "")]);
    for (line, reason, advice) in [
        ("npm install --save-dev left-pad", "`left-pad` reaches the network", "Ask the user"),
        ("npm install --global", "`--global` changes what is installed outside", "project's own"),
        ("ls && sort --unheard-of", "`--unheard-of` is not an argument", "Leave it out, or ask"),
        ("ctest --unheard-of=1", "`--unheard-of` is not an argument", "Leave it out"),
        ("cmake --install build", "`--install` changes what is installed", "project's own"),
        ("dotnet build /unheard:of", "`/unheard` is not an argument", "Leave it out"),
        ("bash report.sh", "`report.sh` is not a file", "Check the path"),
        ("source env.sh", "runs a file in the shell itself", "`bash FILE`"),
        ("python < env.sh", "reads from its input", "as its operand"),
        ("gradle publishToMavenLocal", "may do more than build or test", "Ask the user"),
        ("mvn docker:build", "may build or run a container", "Ask the user"),
        ("make publish-docs", "is named like a task that publishes", "Leave releases"),
        (
            "APP_ENV=prod composer test",
            "`APP_ENV=prod` names an environment",
            "test or development",
        ),
        ("gh pr create --fill", "changes something on GitHub", "`pitcrew publish`"),
    ] {
        let verdict = sandbox.judge(line);
        assert!(verdict.reason.contains(reason), "{line}: {verdict:?}");
        assert!(verdict.alternative.as_ref().unwrap().contains(advice), "{line}: {verdict:?}");
    }
}
