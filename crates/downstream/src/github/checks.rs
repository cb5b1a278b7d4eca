//! The checks that have failed on a commit.

use serde_json::Value;

use super::GitHub;
use crate::Error;
use crate::forge::RedCheck;

const RED: &[&str] = &["failure", "error", "timed_out", "startup_failure", "action_required"];

impl GitHub {
    /// Check runs and commit statuses are two lists.
    pub(super) async fn failures(&self, commit: &str) -> Result<Vec<RedCheck>, Error> {
        let [runs, statuses] =
            ["check-runs", "status"].map(|list| self.path(format!("commits/{commit}/{list}")));
        let (runs, statuses) =
            tokio::try_join!(self.api.pages(&runs, &[]), self.api.pages(&statuses, &[]))?;
        let text = |parts: &[&Value]| {
            parts.iter().filter_map(|it| it.as_str()).collect::<Vec<_>>().join(": ")
        };
        let runs = red(&runs, "check_runs", "conclusion").map(|run| RedCheck {
            name: text(&[&run["name"]]),
            summary: text(&[&run["output"]["title"], &run["output"]["summary"]]),
            url: run["html_url"].as_str().or(run["details_url"].as_str()).map(str::to_owned),
        });
        let statuses = red(&statuses, "statuses", "state").map(|status| RedCheck {
            name: text(&[&status["context"]]),
            summary: text(&[&status["description"]]),
            url: status["target_url"].as_str().map(str::to_owned),
        });
        Ok(runs.chain(statuses).collect())
    }
}

fn red<'a>(pages: &'a [Value], list: &'a str, state: &'a str) -> impl Iterator<Item = &'a Value> {
    let items = pages.iter().filter_map(move |page| page[list].as_array()).flatten();
    items.filter(move |item| RED.iter().any(|red| item[state] == *red))
}
