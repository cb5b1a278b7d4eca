//! The manual's recipes against real servers. `cargo xtask interop databases` installs those.

use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::eventually;
use crate::{pitcrew, run};

/// PostgreSQL does not start as root.
const NOBODY: u32 = 65534;
const TEST: &str = r#"echo 'TAP version 13'; count=0
for test in tests/*.sh; do
    sh "$test" >&2 && result=ok || { result='not ok'; code=1; }
    echo "$result $((count += 1)) - $(basename "$test" .sh)"
done
echo "1..$count"; exit "${code:-0}"
"#;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        Command::new("kill").args(["-INT", &self.0.id().to_string()]).status().unwrap();
        self.0.wait().unwrap();
    }
}

/// The settings in the first example of the manual that has `word`.
fn recipe(word: &str) -> Value {
    let examples = include_str!("../../../../../docs/runs.md").split("```json").skip(1);
    let mut examples = examples.filter_map(|it| it.split("```").next());
    serde_json::from_str(examples.find(|it| it.contains(word)).unwrap()).unwrap()
}

/// Checks two tickets at once. Each adds one of `lines` to the migration, and a test of that.
fn check_both(settings: &Value, migration: &str, lines: [(&str, &str); 2]) {
    let ticket =
        "# Add to the schema\n\nChange `migrate.sh`.\n\nDone when:\n- An item has the new field\n";
    let project = Project::new(&[
        (".tickets/SHOP-1.md", ticket),
        (".tickets/SHOP-2.md", ticket),
        (".mcp-agent.json", &settings.to_string()),
        ("Makefile", "test:\n\t@bash run.sh\n"),
        ("run.sh", TEST),
        ("migrate.sh", migration),
        ("tests/starts.sh", "true\n"),
    ]);
    fs::set_permissions(project.path().join("migrate.sh"), PermissionsExt::from_mode(0o755))
        .unwrap();
    project.commit(&[]);
    run(&project, &["trust", "--yes"]);
    thread::scope(|scope| {
        for (key, (line, test)) in ["SHOP-1", "SHOP-2"].into_iter().zip(lines) {
            run(&project, &["do", key]);
            project.write(&format!("../sandbox-{key}/migrate.sh"), &format!("{migration}{line}\n"));
            project.write(&format!("../sandbox-{key}/tests/{key} AC1.sh"), test);
            let mut check = pitcrew(&project, &["check", key, "--json"]);
            scope.spawn(move || {
                let verdict: Value =
                    serde_json::from_slice(&check.output().unwrap().stdout).unwrap();
                let found = (&verdict["status"], &verdict["evidence"][0]["state"]);
                assert_eq!(found, (&json!("passed"), &json!("proven")), "{verdict:#}");
            });
        }
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgresql_gives_two_tickets_their_own_schemas() {
    let folder = tempfile::tempdir().unwrap();
    let is_root = chown(&folder, Some(NOBODY), None).is_ok();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let program = |name: &str| {
        let mut command = Command::new(name);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&folder);
        command.env("PGDATA", "data").env("PGPORT", port.to_string());
        command.env("PGHOST", "127.0.0.1").env("PGUSER", "shop").stderr(Stdio::null());
        if is_root {
            command.uid(NOBODY);
        }
        command
    };
    assert!(
        program("initdb")
            .args(["--username=shop", "--auth=trust"])
            .output()
            .unwrap()
            .status
            .success()
    );
    let _server = Server(program("postgres").args(["-h", "127.0.0.1", "-k", ""]).spawn().unwrap());
    eventually(|| program("pg_isready").output().unwrap().status.success());

    for network in ["open", "private"] {
        let mut settings = recipe("createdb");
        let sandbox = &mut settings["sandbox"];
        sandbox["env"]["PGPORT"] = port.into();
        sandbox["env"]["PGUSER"] = "shop".into();
        sandbox["network"] = network.into();
        sandbox["hostPorts"] = json!([port]);
        check_both(
            &settings,
            "#!/bin/sh -e\npsql -c 'create table item (id int)'\n",
            [
                (
                    "psql -c 'alter table item add size int'",
                    "psql -c 'insert into item values (1, 2)'",
                ),
                (
                    "psql -c 'alter table item add size date'",
                    "psql -c 'insert into item values (1, now())'",
                ),
            ],
        );
    }
    let left = program("psql")
        .args(["-d", "postgres", "-Atc", "select datname from pg_database"])
        .output();
    let left = String::from_utf8(left.unwrap().stdout).unwrap();
    assert!(left.contains("postgres") && !left.contains("shop_"), "{left}");
}

#[test]
#[ignore = "needs Redis"]
fn redis_gives_two_tickets_their_own_keys() {
    let mut settings = recipe("redis-server");
    let before = settings["sandbox"]["beforeRun"].as_str().unwrap().to_owned();
    settings["sandbox"]["beforeRun"] = format!("{before} && ./migrate.sh").into();
    check_both(
        &settings,
        "#!/bin/sh -e\n",
        [
            (
                "redis-cli -u $REDIS_URL rpush fields size",
                "test $(redis-cli -u $REDIS_URL llen fields) = 1",
            ),
            (
                "redis-cli -u $REDIS_URL set fields name",
                "test $(redis-cli -u $REDIS_URL strlen fields) = 4",
            ),
        ],
    );
}
