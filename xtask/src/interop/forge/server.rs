//! The real Gitea on loopback, with the repository `maintainer/shop` and three users.

use std::collections::BTreeMap;
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{peers, workspace};

pub(super) const REPOSITORY: &str = "repos/maintainer/shop";
/// None is an administrator. `developer` may push, and `stranger` may not.
const USERS: [&str; 3] = ["maintainer", "developer", "stranger"];
const NOBODY: u32 = 65_534;

pub(in crate::interop) struct Gitea {
    pub(super) url: String,
    pub(super) tokens: BTreeMap<&'static str, String>,
    server: Child,
    _folder: TempDir,
}

impl Gitea {
    pub(in crate::interop) fn start() -> Result<Self> {
        let program = peers::conda(&["gitea=1.25.5"])?.join("gitea");
        let folder = tempfile::tempdir()?;
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let url = format!("http://{address}");
        let config = format!(
            "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {}\nROOT_URL = {url}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n",
            address.port()
        );
        let config_file: PathBuf = folder.path().join("app.ini");
        fs::write(&config_file, config)?;
        // It refuses to run as root.
        let user = rustix::process::getuid().is_root().then_some(NOBODY);
        for path in [folder.path(), &config_file] {
            std::os::unix::fs::chown(path, user, user)?;
        }
        let command = |line: &str| {
            let mut command = Command::new(&program);
            command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", folder.path());
            command.current_dir(&folder).arg("--work-path").arg(folder.path());
            command.arg("--config").arg(&config_file).args(line.split(' '));
            user.into_iter().for_each(|id| _ = command.uid(id).gid(id));
            command
        };
        workspace::read(&mut command("migrate"))?;
        let mut tokens = BTreeMap::new();
        for name in USERS {
            let account =
                format!("--username={name} --email={name}@example.com --password=made-up-1");
            workspace::read(&mut command(&format!(
                "admin user create {account} --admin=false --must-change-password=false"
            )))?;
            // The developer has just the scopes that the manual asks for.
            let scopes =
                if name == "developer" { "write:repository,write:issue,read:user" } else { "all" };
            let line = format!(
                "admin user generate-access-token --raw --username={name} --scopes={scopes}"
            );
            let printed = workspace::read(&mut command(&line))?;
            tokens.insert(name, printed.lines().last().context("there is no token")?.to_owned());
        }
        let server = command("web").stdout(Stdio::null()).spawn()?;
        let gitea = Self { url, tokens, server, _folder: folder };
        let is_up = (0..300).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            TcpStream::connect(address).is_ok()
        });
        ensure!(is_up, "Gitea did not start");
        gitea.call(
            "maintainer",
            "POST user/repos",
            &json!({"name": "shop", "default_branch": "main"}),
        )?;
        let invitation = format!("PUT {REPOSITORY}/collaborators/developer");
        gitea.call("maintainer", &invitation, &json!({"permission": "write"}))?;
        Ok(gitea)
    }

    /// Its own description of its API.
    pub(in crate::interop) fn schema(&self) -> Result<String> {
        workspace::read(curl().arg(format!("{}/swagger.v1.json", self.url)))
    }

    /// Makes a `request` such as `GET user` as `user`.
    pub(super) fn call(&self, user: &str, request: &str, body: &Value) -> Result<Value> {
        let (method, path) = request.split_once(' ').context("a request starts with its method")?;
        let mut curl = curl();
        curl.args([
            "--request",
            method,
            "--header",
            &format!("Authorization: token {}", self.tokens[user]),
        ]);
        curl.args(["--json", &body.to_string(), &format!("{}/api/v1/{path}", self.url)]);
        Ok(serde_json::from_str(&workspace::read(&mut curl)?).unwrap_or_default())
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn curl() -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--disable", "--silent", "--show-error", "--fail", "--noproxy", "*"]);
    curl
}
