//! The checks that have failed on a commit.

use serde_json::Value;

use super::GitHub;
use crate::Error;
use crate::forge::{Checks, RedCheck};

const RED: &[&str] = &["failure", "error", "timed_out", "startup_failure", "action_required"];

impl GitHub {
    /// Check runs and commit statuses are two lists. A fine-grained token can never read the first.
    pub(super) async fn failures(&self, commit: &str) -> Result<Checks, Error> {
        let [runs, statuses] =
            ["check-runs", "status"].map(|list| self.path(format!("commits/{commit}/{list}")));
        let (runs, statuses) =
            tokio::join!(self.api.pages(&runs, &[]), self.api.pages(&statuses, &[]));
        let text = |parts: &[&Value]| {
            parts.iter().filter_map(|it| it.as_str()).collect::<Vec<_>>().join(": ")
        };
        let of_run = |run: &Value| RedCheck {
            url: run["html_url"].as_str().or(run["details_url"].as_str()).map(str::to_owned),
            ..RedCheck::new(
                text(&[&run["name"]]),
                text(&[&run["output"]["title"], &run["output"]["summary"]]),
            )
        };
        let of_status = |status: &Value| RedCheck {
            url: status["target_url"].as_str().map(str::to_owned),
            ..RedCheck::new(text(&[&status["context"]]), text(&[&status["description"]]))
        };
        let runs = runs.map(|it| red(&it, "check_runs", "conclusion").map(of_run).collect());
        let statuses = statuses.map(|it| red(&it, "statuses", "state").map(of_status).collect());
        Checks::of_parts([
            ("the check runs", runs.map_err(with_advice)),
            ("the commit's statuses", statuses),
        ])
    }
}

fn with_advice(mut error: Error) -> Error {
    if let Error::Refused { said, fix, .. } = &mut error
        && said.contains("by personal access token")
    {
        "A fine-grained token cannot read them. A classic one, or an app's, can.".clone_into(fix);
    }
    error
}

fn red<'a>(pages: &'a [Value], list: &'a str, state: &'a str) -> impl Iterator<Item = &'a Value> {
    let items = pages.iter().filter_map(move |page| page[list].as_array()).flatten();
    items.filter(move |item| RED.iter().any(|red| item[state] == *red))
}
