//! The statuses that have failed on a commit, with the logs of those that Gitea's own Actions made.

use futures::future::{join_all, try_join_all};
use serde_json::Value;

use super::Gitea;
use crate::forge::RedCheck;
use crate::{Error, job_log};

impl Gitea {
    pub(super) async fn failures(&self, commit: &str) -> Result<Vec<RedCheck>, Error> {
        let pages: Vec<Value> =
            self.api.pages(&self.path(format!("commits/{commit}/status")), &[]).await?;
        let statuses = pages.iter().filter_map(|page| page["statuses"].as_array()).flatten();
        let red = statuses.filter(|it| it["status"] == "failure" || it["status"] == "error").map(
            |status| {
                let [name, summary, url] = ["context", "description", "target_url"]
                    .map(|it| status[it].as_str().unwrap_or_default());
                // The address of a job on the site itself is only a path.
                let url = self.api.account.url.join(url).ok().filter(|_| !url.is_empty());
                RedCheck { url: url.map(String::from), ..RedCheck::new(name, summary) }
            },
        );
        let mut red = Vec::from_iter(red);
        if red.iter().any(|it| it.url.as_ref().is_some_and(|url| url.contains("/actions/runs/"))) {
            // Forgejo, and Gitea before 1.25, do not give jobs.
            let _ = self.add_logs(commit, &mut red).await;
        }
        Ok(red)
    }

    /// The status of a job is named as in `CI / test (pull_request)`.
    async fn add_logs(&self, commit: &str, checks: &mut [RedCheck]) -> Result<(), Error> {
        let listed: Value =
            self.api.get(&self.path("actions/runs"), &[("head_sha", commit)]).await?;
        let runs = listed["workflow_runs"].as_array().into_iter().flatten();
        let lists = runs.filter_map(|run| {
            Some(self.path(format!("actions/runs/{}/jobs", run["id"].as_u64()?)))
        });
        let lists = Vec::from_iter(lists);
        let failed = Vec::from_iter(
            lists.iter().map(|path| self.api.get::<Value>(path, &[("status", "failure")])),
        );
        let failed = try_join_all(failed).await?;
        let jobs = failed.iter().filter_map(|list| list["jobs"].as_array()).flatten();
        let jobs =
            Vec::from_iter(jobs.filter_map(|it| Some((it["name"].as_str()?, it["id"].as_u64()?))));
        let mut paths = Vec::new();
        for check in checks.iter_mut().take(job_log::MAX_LOGS) {
            let own = jobs.iter().filter(|(name, _)| check.name.contains(&format!("/ {name} (")));
            paths.extend(
                own.map(|(_, id)| *id)
                    .max()
                    .map(|id| (check, self.path(format!("actions/jobs/{id}/logs")))),
            );
        }
        let logs =
            join_all(Vec::from_iter(paths.iter().map(|(_, path)| job_log::read(&self.api, path))))
                .await;
        paths.into_iter().zip(logs).for_each(|((check, _), log)| check.log = log);
        Ok(())
    }
}
