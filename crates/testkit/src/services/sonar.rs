use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::TOKEN;
use crate::{Request, Response, Site};

const PROJECT: &str = "acme_shop";

/// SonarQube Server, with one project.
#[derive(Clone, Debug)]
pub struct Sonar {
    /// Its server.
    pub site: Site,
    /// Each under its pull request's number or its branch, or under nothing for the main one.
    issues: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Sonar {
    /// With no issue.
    pub fn start() -> Self {
        let issues = Arc::<Mutex<Vec<_>>>::default();
        let shared = Arc::clone(&issues);
        Self { site: Site::serve(move |request| answer(request, &shared.lock().unwrap())), issues }
    }

    /// Those that lead to it.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        vec![
            ("SONAR_HOST_URL", self.site.url.clone()),
            ("SONAR_TOKEN", format!("sonar-{TOKEN}")),
            ("SONAR_PROJECT_KEY", PROJECT.to_owned()),
        ]
    }

    /// Adds an open issue to the analysis of `version`. A blocker fails its gate.
    pub fn raise(&self, version: &str, (path, line): (&str, usize), severity: &str, message: &str) {
        let mut issues = self.issues.lock().unwrap();
        let issue = json!({"key": issues.len().to_string(), "rule": "rust:S100", "severity": severity, "project": PROJECT, "component": format!("{PROJECT}:{path}"), "line": line, "status": "OPEN", "message": message});
        issues.push((version.to_owned(), issue));
    }
}

fn answer(request: &Request, issues: &[(String, Value)]) -> Response {
    let refusal =
        |status, message: &str| Response::json(status, json!({"errors": [{"msg": message}]}));
    let version = request.query("pullRequest").or(request.query("branch")).unwrap_or_default();
    let issues: Vec<_> =
        issues.iter().filter(|(of, _)| *of == version).map(|(_, issue)| issue).collect();
    let names_project = ["components", "projects", "projectKey"]
        .iter()
        .any(|it| request.query(it).as_deref() == Some(PROJECT));
    let (page, size) = (request.number("p", 1), request.number("ps", 100));
    match request.url.path() {
        _ if request.header("authorization") != format!("Bearer sonar-{TOKEN}") => {
            Response::text(401, "text/plain", "")
        }
        _ if !names_project => refusal(404, "Project not found"),
        _ if size > 500 || page * size > 10_000 => {
            refusal(400, "Can return only the first 10000 results.")
        }
        "/api/issues/search" => {
            let listed = Vec::from_iter(issues.iter().skip((page - 1) * size).take(size));
            Response::json(
                200,
                json!({"paging": {"pageIndex": page, "pageSize": size, "total": issues.len()}, "issues": listed, "components": []}),
            )
        }
        "/api/qualitygates/project_status" => {
            let blockers = issues.iter().filter(|issue| issue["severity"] == "BLOCKER").count();
            let status = if blockers > 0 { "ERROR" } else { "OK" };
            let condition = json!({"metricKey": "new_blocker_violations", "status": status, "errorThreshold": "0", "actualValue": blockers.to_string()});
            Response::json(
                200,
                json!({"projectStatus": {"status": status, "conditions": [condition]}}),
            )
        }
        _ => refusal(404, "Unknown url"),
    }
}
