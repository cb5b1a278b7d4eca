//! The jobs and the statuses that have failed on a merge request's head.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::{join_all, try_join_all};
use serde_json::Value;

use super::GitLab;
use crate::forge::{Checks, Pull, RedCheck};
use crate::{Error, job_log};

const FAILED: &[(&str, &str)] = &[("scope[]", "failed")];
/// GitLab lets child pipelines nest this deep.
const MAX_DEPTH: usize = 2;

/// A job that has failed, with the path of its project.
type Job = (String, Value);

impl GitLab {
    /// The statuses have what other CI systems report, and the jobs have logs.
    pub(super) async fn failures(&self, pull: &Pull) -> Result<Checks, Error> {
        let path = self.path(format!("repository/commits/{}/statuses", pull.head));
        let statuses = async {
            let mut statuses: Vec<Value> = self.api.list(&path, &[]).await?;
            // They are those of every pipeline of the commit, and only the newest of a name counts.
            statuses.sort_by_key(|it| it["id"].as_u64());
            let newest = BTreeMap::from_iter(statuses.iter().map(|it| (it["name"].as_str(), it)));
            Ok(newest
                .into_values()
                .filter(|it| blocks(it))
                .map(|it| red_check(it, "description", "target_url"))
                .collect())
        };
        let (jobs, statuses) = tokio::join!(self.failed_jobs(pull), statuses);
        let mut checks =
            Checks::of_parts([("the pipeline's jobs", jobs), ("the commit's statuses", statuses)])?;
        // Each job is a status too.
        let mut names = BTreeSet::new();
        checks.red.retain(|check| names.insert(check.name.clone()));
        Ok(checks)
    }

    /// The newest pipeline is taken. One on merged results has a commit of its own.
    async fn failed_jobs(&self, pull: &Pull) -> Result<Vec<RedCheck>, Error> {
        let path = self.path(format!("merge_requests/{}/pipelines", pull.number));
        let pipelines: Vec<Value> = self.api.get(&path, &[]).await?;
        let is_current = |it: &&Value| {
            it["sha"] == pull.head
                || it["ref"]
                    .as_str()
                    .is_some_and(|it| it.ends_with("/merge") || it.ends_with("/train"))
        };
        let newest = pipelines.iter().max_by_key(|it| it["id"].as_u64()).filter(is_current);
        let mut level = Vec::from_iter(newest.filter(|it| it["status"] != "success").cloned());
        let mut jobs = Vec::new();
        for _ in 0..=MAX_DEPTH {
            let found = try_join_all(level.iter().map(|pipeline| self.failed_in(pipeline))).await?;
            let (own, children): (Vec<_>, Vec<_>) = found.into_iter().unzip();
            jobs.extend(own.concat());
            level = children.concat();
        }

        let checks = Vec::from_iter(
            (0..).zip(&jobs).map(|(at, job)| self.check_of(job, at < job_log::MAX_LOGS)),
        );
        Ok(join_all(checks).await)
    }

    async fn check_of(&self, (project, job): &Job, wants_log: bool) -> RedCheck {
        let mut check = red_check(job, "failure_reason", "web_url");
        if let Some(id) = job["id"].as_u64().filter(|_| wants_log) {
            check.log = job_log::read(&self.api, &format!("{project}/jobs/{id}/trace")).await;
        }
        check
    }

    /// The failed jobs of `pipeline`, and its child pipelines that have failed. A fork's pipeline is in
    /// the fork.
    async fn failed_in(&self, pipeline: &Value) -> Result<(Vec<Job>, Vec<Value>), Error> {
        let project = match pipeline["project_id"].as_u64() {
            Some(id) => super::project_path(&id.to_string()),
            None => super::project_path(&self.repositories.project),
        };
        let id = pipeline["id"].as_u64().unwrap_or_default();
        let [jobs, bridges] =
            ["jobs", "bridges"].map(|list| format!("{project}/pipelines/{id}/{list}"));
        let (jobs, bridges) = tokio::join!(
            self.api.list::<Value>(&jobs, FAILED),
            self.api.list::<Value>(&bridges, FAILED)
        );
        let children = bridges.unwrap_or_default().into_iter().filter(blocks);
        let children =
            children.map(|mut it| it["downstream_pipeline"].take()).filter(Value::is_object);
        Ok((
            jobs?.into_iter().filter(blocks).map(|job| (project.clone(), job)).collect(),
            children.collect(),
        ))
    }
}

fn blocks(job: &Value) -> bool {
    job["status"] == "failed" && job["allow_failure"] != true
}

/// `summary` and `url` are the names of the fields that hold those.
fn red_check(job: &Value, summary: &str, url: &str) -> RedCheck {
    let [name, summary] = ["name", summary].map(|field| job[field].as_str().unwrap_or_default());
    RedCheck { url: job[url].as_str().map(str::to_owned), ..RedCheck::new(name, summary) }
}
