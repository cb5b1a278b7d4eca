//! Servers that need only be named. All but SonarSource's are pinned to one version.

use pitcrew_agent_core::secret::Secret;

use crate::github::PUBLIC_API;
use crate::{Account, Service};

pub(super) struct Preset {
    pub(super) name: &'static str,
    /// What a `command` in the user's config replaces.
    pub(super) start: &'static [&'static str],
    pub(super) flags: &'static [&'static str],
    /// The starts of the names of tools that only read, for servers that do not say.
    pub(super) reads: &'static [&'static str],
    /// The server's own variables, which are handed on if the user has set them.
    pub(super) inherited: &'static [&'static str],
    pub(super) fixed: &'static [(&'static str, &'static str)],
    /// What it gets of one of the user's accounts.
    pub(super) account: Option<(Service, Credentials)>,
}

type Credentials = fn(&Account) -> Option<Vec<(&'static str, String)>>;

const PLAIN: Preset = Preset {
    name: "",
    start: &[],
    flags: &[],
    reads: &[],
    inherited: &[],
    fixed: &[],
    account: None,
};

pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "jira",
        start: &["npx", "--yes", "@aashari/mcp-server-atlassian-jira@3.3.0"],
        reads: &["jira_get"],
        inherited: &["ATLASSIAN_SITE_NAME", "ATLASSIAN_USER_EMAIL", "ATLASSIAN_API_TOKEN"],
        account: Some((Service::Jira, jira)),
        ..PLAIN
    },
    Preset {
        name: "confluence",
        start: &["uvx", "mcp-atlassian==0.23.1"],
        fixed: &[("FASTMCP_CHECK_FOR_UPDATES", "off")],
        account: Some((Service::Confluence, confluence)),
        ..PLAIN
    },
    Preset {
        name: "github",
        start: &["npx", "--yes", "@modelcontextprotocol/server-github@2025.4.8"],
        reads: &["get_", "list_", "search_"],
        inherited: &["GITHUB_PERSONAL_ACCESS_TOKEN"],
        account: Some((Service::GitHub, github)),
        ..PLAIN
    },
    Preset {
        name: "sonarqube",
        start: &["npx", "--yes", "sonarqube-mcp-server@1.10.21"],
        inherited: &["SONARQUBE_ORGANIZATION"],
        account: Some((Service::Sonar, sonar)),
        ..PLAIN
    },
    Preset {
        name: "github-official",
        start: &[
            "docker",
            "run",
            "--interactive",
            "--rm",
            "--env=GITHUB_PERSONAL_ACCESS_TOKEN",
            "--env=GITHUB_HOST",
            "ghcr.io/github/github-mcp-server:v1.10.1",
        ],
        flags: &["stdio"],
        inherited: &["GITHUB_PERSONAL_ACCESS_TOKEN"],
        account: Some((Service::GitHub, official_github)),
        ..PLAIN
    },
    Preset {
        name: "sonarqube-official",
        start: &[
            "docker",
            "run",
            "--interactive",
            "--rm",
            "--init",
            "--env=SONARQUBE_URL",
            "--env=SONARQUBE_TOKEN",
            "--env=SONARQUBE_ORG",
            "--env=SONARQUBE_TOOLSETS",
            "--env=TELEMETRY_DISABLED",
            "sonarsource/sonarqube-mcp",
        ],
        inherited: &["SONARQUBE_ORG"],
        // With its other tools, it would download analysers at every start.
        fixed: &[("SONARQUBE_TOOLSETS", "issues,quality-gates"), ("TELEMETRY_DISABLED", "true")],
        account: Some((Service::Sonar, sonar)),
        ..PLAIN
    },
    Preset {
        name: "chrome",
        start: &["npx", "--yes", "chrome-devtools-mcp@1.13.0"],
        flags: &[
            "--headless",
            "--isolated",
            "--no-usage-statistics",
            "--no-performance-crux",
            "--experimentalStructuredContent",
        ],
        fixed: &[
            ("CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS", "1"),
            ("CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY", "1"),
        ],
        ..PLAIN
    },
];

/// The pinned command that starts a preset's server. Its last word is the package.
pub fn start_command(preset: &str) -> Option<&'static [&'static str]> {
    find(preset).map(|preset| preset.start)
}

/// The names of all presets.
pub fn preset_names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|preset| preset.name)
}

pub(super) fn find(name: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
}

/// It sends the token to SITE.atlassian.net, whatever the account's address is.
fn jira(account: &Account) -> Option<Vec<(&'static str, String)>> {
    let site = account.url.host_str()?.strip_suffix(".atlassian.net")?.to_owned();
    Some(vec![
        ("ATLASSIAN_SITE_NAME", site),
        ("ATLASSIAN_USER_EMAIL", account.email.clone()?),
        ("ATLASSIAN_API_TOKEN", token(account)?),
    ])
}

fn confluence(account: &Account) -> Option<Vec<(&'static str, String)>> {
    let url = ("CONFLUENCE_URL", address(account));
    Some(match account.email.clone() {
        Some(email) => {
            vec![url, ("CONFLUENCE_USERNAME", email), ("CONFLUENCE_API_TOKEN", token(account)?)]
        }
        None => vec![url, ("CONFLUENCE_PERSONAL_TOKEN", token(account)?)],
    })
}

/// It knows only github.com, where an Enterprise token must not go.
fn github(account: &Account) -> Option<Vec<(&'static str, String)>> {
    (account.url.as_str() == PUBLIC_API)
        .then_some(vec![("GITHUB_PERSONAL_ACCESS_TOKEN", token(account)?)])
}

/// It takes the site's address, and finds the API from that.
fn official_github(account: &Account) -> Option<Vec<(&'static str, String)>> {
    let site = account.url.origin().ascii_serialization().replacen("://api.", "://", 1);
    Some(vec![("GITHUB_HOST", site), ("GITHUB_PERSONAL_ACCESS_TOKEN", token(account)?)])
}

fn sonar(account: &Account) -> Option<Vec<(&'static str, String)>> {
    Some(vec![("SONARQUBE_URL", address(account)), ("SONARQUBE_TOKEN", token(account)?)])
}

fn token(account: &Account) -> Option<String> {
    account.token.as_ref().map(Secret::expose).map(str::to_owned)
}

fn address(account: &Account) -> String {
    account.url.as_str().trim_end_matches('/').to_owned()
}
