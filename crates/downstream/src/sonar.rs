//! SonarQube Server and Cloud.

use async_trait::async_trait;
use futures::future::try_join_all;
use pitcrew_agent_core::Severity;
use serde::Serialize;
use serde_json::Value;

use crate::identity::Identity;
use crate::rest::{Api, Query};
use crate::service::Row;
use crate::{Account, Error};

pub(crate) const ROW: Row = Row {
    id: "sonar",
    name: "SonarQube",
    url_variable: "SONAR_HOST_URL",
    token_variables: &["SONAR_TOKEN"],
    identity: Identity::At("api/users/current", "login"),
    advice: |_, status| {
        [401, 403].contains(&status).then_some(
            "Set SONAR_TOKEN to a valid user token, whose user may browse the project. A token for analyses cannot read their results.",
        )
    },
    ..Row::USUAL
};

const PAGE_SIZE: usize = 500;
/// SonarQube refuses to page past this.
const MAX_ISSUES: usize = 10_000;
const SETTLED: &[&str] = &["ACCEPTED", "CLOSED", "FALSE_POSITIVE", "FIXED", "RESOLVED"];

/// A service that analyses a project's code.
#[async_trait]
pub trait Analyzer: Send + Sync {
    /// Its last analysis of `version`.
    async fn analysis(&self, version: Version<'_>) -> Result<Analysis, Error>;
}

/// Which state of the code.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Version<'a> {
    /// The main branch.
    Main,
    /// Another branch.
    Branch(&'a str),
    /// A pull request.
    Pull(u64),
}

/// What an [`Analyzer`] has found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// The open issues.
    pub issues: Vec<SonarIssue>,
    /// How many more there are than could be listed.
    pub unlisted: usize,
    /// The quality gate.
    pub gate: Gate,
}

/// One open issue.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SonarIssue {
    /// Such as `rust:S1192`.
    pub rule: String,
    /// How bad it is, in our terms.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The file, unless it is about the whole project.
    pub path: Option<String>,
    /// The line.
    pub line: Option<usize>,
}

/// The quality gate's verdict.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// `OK`, `ERROR` or `NONE`.
    pub status: String,
    /// The conditions that are not met.
    pub failed: Vec<String>,
}

/// One project on SonarQube.
pub struct Sonar {
    api: Api,
    project: String,
    organization: Option<String>,
}

impl Sonar {
    /// The project with this key. Only Cloud has organizations.
    pub fn new(
        account: Account,
        project: String,
        organization: Option<String>,
    ) -> Result<Self, Error> {
        Ok(Self { api: Api::new(account)?, project, organization })
    }

    async fn issues(&self, version: Query<'_>) -> Result<(Vec<SonarIssue>, usize), Error> {
        let size = PAGE_SIZE.to_string();
        // Cloud and servers before 10.2 know only the first name, and pass over one that they do not know.
        let mut query =
            [version, &[("componentKeys", &self.project), ("resolved", "false"), ("ps", &size)]]
                .concat();
        query.push(
            self.organization
                .as_deref()
                .map_or(("components", &self.project), |it| ("organization", it)),
        );
        let page = async |number: usize| {
            self.api
                .get::<Value>(
                    "api/issues/search",
                    &[&query[..], &[("p", &number.to_string())]].concat(),
                )
                .await
        };

        let first = page(1).await?;
        let count = |name: &str| first["paging"][name].as_u64().map(|count| count as usize);
        let total = count("total").unwrap_or(0);
        let size = count("pageSize").unwrap_or(PAGE_SIZE).max(1);
        let pages = total.div_ceil(size).min(MAX_ISSUES / PAGE_SIZE);
        let rest = try_join_all(
            (2..=pages)
                .map(|number| async move { Ok::<_, Error>(self.open_in(&page(number).await?)) }),
        )
        .await?;
        Ok(([self.open_in(&first), rest.concat()].concat(), total.saturating_sub(pages * size)))
    }

    fn open_in(&self, page: &Value) -> Vec<SonarIssue> {
        let is_open = |issue: &&Value| {
            !SETTLED.iter().any(|it| issue["status"] == *it || issue["issueStatus"] == *it)
        };
        let issue = |issue: &Value| {
            let place = issue["component"].as_str()?.strip_prefix(&self.project)?;
            let impacts = issue["impacts"].as_array().into_iter().flatten();
            Some(SonarIssue {
                rule: issue["rule"].as_str()?.to_owned(),
                severity: impacts
                    .chain([issue])
                    .filter_map(|it| severity(it["severity"].as_str()?))
                    .min()
                    .unwrap_or(Severity::Medium),
                message: issue["message"].as_str().unwrap_or_default().to_owned(),
                path: if place.is_empty() {
                    None
                } else {
                    Some(place.strip_prefix(':')?.to_owned())
                },
                line: issue["line"]
                    .as_u64()
                    .or(issue["textRange"]["startLine"].as_u64())
                    .map(|line| line as usize),
            })
        };
        page["issues"].as_array().into_iter().flatten().filter(is_open).filter_map(issue).collect()
    }

    async fn gate(&self, version: Query<'_>) -> Result<Gate, Error> {
        let query = [version, &[("projectKey", &self.project)]].concat();
        let reply: Value = self.api.get("api/qualitygates/project_status", &query).await?;
        let gate = &reply["projectStatus"];
        let text = |value: &Value| value.as_str().unwrap_or("?").to_owned();
        let unmet = gate["conditions"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it["status"] == "ERROR");
        let failed = unmet.map(|it| {
            format!(
                "{} is {} against {}",
                text(&it["metricKey"]),
                text(&it["actualValue"]),
                text(&it["errorThreshold"])
            )
        });
        Ok(Gate { status: text(&gate["status"]), failed: failed.collect() })
    }
}

#[async_trait]
impl Analyzer for Sonar {
    async fn analysis(&self, version: Version<'_>) -> Result<Analysis, Error> {
        let chosen = match version {
            Version::Main => None,
            Version::Branch(name) => Some(("branch", name.to_owned())),
            Version::Pull(number) => Some(("pullRequest", number.to_string())),
        };
        let version = Vec::from_iter(chosen.as_ref().map(|(name, value)| (*name, value.as_str())));
        let ((issues, unlisted), gate) =
            tokio::try_join!(self.issues(&version), self.gate(&version))?;
        Ok(Analysis { issues, unlisted, gate })
    }
}

fn severity(name: &str) -> Option<Severity> {
    match name {
        "BLOCKER" | "CRITICAL" | "HIGH" => Some(Severity::High),
        "MAJOR" | "MEDIUM" => Some(Severity::Medium),
        "MINOR" | "LOW" | "INFO" => Some(Severity::Low),
        _ => None,
    }
}
