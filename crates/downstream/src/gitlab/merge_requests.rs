//! Finding and opening merge requests, and their diffs.

use std::time::Duration;

use pitcrew_agent_core::{RepoPath, TicketKey};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{GitLab, project_path, quick_actions};
use crate::Error;
use crate::forge::{Draft, Patch, Pull, commit_id};

/// GitLab works a merge request's diff out after it has answered the push or the request that made it.
const POLLS: usize = 5;
const POLL_INTERVAL: Duration = Duration::from_millis(600);

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    #[serde(flatten)]
    fields: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FileDiff {
    old_path: String,
    new_path: String,
    new_file: bool,
    deleted_file: bool,
    diff: Option<String>,
    too_large: Option<bool>,
    collapsed: Option<bool>,
}

impl MergeRequest {
    fn is_from(&self, project: Option<&Value>) -> bool {
        self.fields["source_project_id"] == *project.unwrap_or(&self.fields["target_project_id"])
    }

    fn branch(&self) -> &str {
        self.fields["source_branch"].as_str().unwrap_or_default()
    }

    fn into_pull(self) -> Pull {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let fields = &self.fields;
        Pull {
            number: self.iid,
            url: text(&fields["web_url"]),
            title: text(&fields["title"]),
            body: quick_actions::restored(&text(&fields["description"])),
            branch: self.branch().to_owned(),
            head: commit_id(text(&fields["sha"])),
            base: text(&fields["target_branch"]),
            base_commit: commit_id(text(&fields["diff_refs"]["base_sha"])),
            is_fork: !self.is_from(None),
            is_draft: fields["draft"] == true,
        }
    }
}

impl GitLab {
    /// Only this request gives the commit of the base.
    pub(super) async fn merge_request(&self, number: u64) -> Result<Pull, Error> {
        let path = self.path(format!("merge_requests/{number}"));
        let read = || async { self.api.get(&path, &[]).await.map(MergeRequest::into_pull) };
        poll(read, |pull| !pull.base_commit.is_empty()).await
    }

    /// A stranger's fork may have a branch of the same name.
    pub(super) async fn merge_request_of(&self, branch: &str) -> Result<Option<Pull>, Error> {
        let path = self.path("merge_requests");
        let query = [("state", "opened"), ("source_branch", branch)];
        let (listed, fork) =
            tokio::try_join!(self.api.list::<MergeRequest>(&path, &query), self.fork_id())?;
        let is_own = |it: &&MergeRequest| {
            it.branch() == branch && (it.is_from(fork.as_ref()) || it.is_from(None))
        };
        self.in_full(listed.iter().filter(is_own).min_by_key(|it| !it.is_from(fork.as_ref()))).await
    }

    pub(super) async fn merge_request_naming(
        &self,
        key: &TicketKey,
    ) -> Result<Option<Pull>, Error> {
        let is_wanted = |it: &MergeRequest| it.is_from(None) && key.is_in_branch(it.branch());
        let found =
            self.api.find(&self.path("merge_requests"), &[("state", "opened")], is_wanted).await?;
        self.in_full(found.as_ref()).await
    }

    /// A merge request from a fork is made in the fork.
    pub(super) async fn open_draft(
        &self,
        Draft { title, body, branch, base }: &Draft,
    ) -> Result<Pull, Error> {
        if let Some(pull) = self.merge_request_of(branch).await? {
            return Ok(pull);
        }
        let mut request = json!({
            "source_branch": branch,
            "target_branch": base,
            "title": format!("Draft: {title}"),
            "description": quick_actions::disarmed(body),
        });
        if self.repositories.has_fork() {
            request["target_project_id"] = self.id_of(&self.repositories.project).await?;
        }
        let path = format!("{}/merge_requests", project_path(&self.repositories.pushed));
        self.api.post(&path, &request).await.map(MergeRequest::into_pull)
    }

    pub(super) async fn patches(&self, number: u64) -> Result<Vec<Patch>, Error> {
        let files: Vec<FileDiff> =
            self.api.list(&self.path(format!("merge_requests/{number}/diffs")), &[]).await?;
        let patch = |file: FileDiff| Patch {
            from: RepoPath::new(&file.old_path).filter(|_| !file.new_file),
            to: RepoPath::new(&file.new_path).filter(|_| !file.deleted_file),
            hunks: file
                .diff
                .filter(|_| file.too_large != Some(true) && file.collapsed != Some(true)),
        };
        Ok(files.into_iter().map(patch).collect())
    }

    /// The version of the diff whose head is that of `pull`, or null if GitLab has not made it yet.
    pub(super) async fn version_of(&self, pull: &Pull) -> Result<Value, Error> {
        let path = self.path(format!("merge_requests/{}/versions", pull.number));
        let read = || async {
            let versions: Vec<Value> = self.api.get(&path, &[]).await?;
            Ok(versions
                .into_iter()
                .find(|it| it["head_commit_sha"] == pull.head)
                .unwrap_or_default())
        };
        poll(read, Value::is_object).await
    }

    async fn in_full(&self, listed: Option<&MergeRequest>) -> Result<Option<Pull>, Error> {
        let Some(listed) = listed else { return Ok(None) };
        self.merge_request(listed.iid).await.map(Some)
    }

    async fn fork_id(&self) -> Result<Option<Value>, Error> {
        if !self.repositories.has_fork() {
            return Ok(None);
        }
        self.id_of(&self.repositories.pushed).await.map(Some)
    }

    async fn id_of(&self, project: &str) -> Result<Value, Error> {
        Ok(self.api.get::<Value>(&project_path(project), &[]).await?["id"].take())
    }
}

/// Reads until the answer `is_ready`, and gives the last one in any case.
async fn poll<T, F: Future<Output = Result<T, Error>>>(
    read: impl Fn() -> F,
    is_ready: fn(&T) -> bool,
) -> Result<T, Error> {
    for _ in 1..POLLS {
        let answer = read().await?;
        if is_ready(&answer) {
            return Ok(answer);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    read().await
}
