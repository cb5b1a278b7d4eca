use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::TOKEN;
use crate::{Request, Response, Site};

/// The token's user.
const ME: &str = "developer";
/// Whom a workflow's token writes as.
const WORKFLOW: &str = "github-actions[bot]";
const MAX_DIFF_FILES: usize = 300;

/// GitHub Enterprise, with `acme/shop` on a real bare repository. `developer` and `maintainer` may
/// push, `reader` is a member who may not, and anyone else is a stranger.
#[derive(Clone, Debug)]
pub struct GitHub {
    /// Its server.
    pub site: Site,
    state: Arc<Mutex<Hub>>,
}

/// What it holds, for a test to read and to change.
#[derive(Debug, Default)]
#[allow(missing_docs, reason = "they are GitHub's own lists")]
pub struct Hub {
    origin: PathBuf,
    pub issues: Vec<Value>,
    pub pulls: Vec<Value>,
    pub comments: Vec<Value>,
    pub line_comments: Vec<Value>,
    pub reviews: Vec<Value>,
    pub resolved: Vec<Value>,
    pub check_runs: Vec<Value>,
    pub statuses: Vec<Value>,
    pub events: Vec<Value>,
    /// Whether the token is a workflow's, which belongs to no user.
    pub is_workflow_token: bool,
    /// Whether the repository's plan offers no drafts.
    pub lacks_drafts: bool,
}

impl GitHub {
    /// With no issue and no pull request.
    pub fn start(origin: PathBuf) -> Self {
        let state = Arc::new(Mutex::new(Hub { origin, ..Hub::default() }));
        let shared = Arc::clone(&state);
        Self { site: Site::serve(move |request| shared.lock().unwrap().answer(request)), state }
    }

    /// Those that lead to it.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let api = format!("{}/api/v3", self.site.url);
        vec![
            ("GITHUB_API_URL", api),
            ("GITHUB_TOKEN", format!("github-{TOKEN}")),
            ("GITHUB_REPOSITORY", "acme/shop".to_owned()),
        ]
    }

    /// What it holds. It answers nothing while this is kept.
    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        self.state.lock().unwrap()
    }
}

impl Hub {
    /// Opens a pull request into `main` from a branch of the origin.
    pub fn open(&mut self, branch: &str) -> &mut Value {
        let (number, repo) = (self.pulls.len() + 1, json!({"full_name": "acme/shop"}));
        let url = format!("https://github.example/acme/shop/pull/{number}");
        self.pulls.push(json!({"number": number, "html_url": url, "title": "", "body": null, "head": {"ref": branch, "repo": repo}, "base": {"ref": "main", "repo": repo}}));
        self.pulls.last_mut().unwrap()
    }

    /// Starts a thread on a line, and gives its id.
    pub fn thread(&mut self, author: &str, (path, line): (&str, u64), text: &str) -> Value {
        let mut comment = Self::comment(self.line_comments.len() + 1, author, text);
        (comment["path"], comment["line"]) = (path.into(), line.into());
        self.line_comments.push(comment.clone());
        comment["id"].take()
    }

    /// A comment or a review as the lists have it.
    pub fn comment(id: usize, author: &str, text: &str) -> Value {
        let association =
            if [ME, "maintainer", "reader"].contains(&author) { "MEMBER" } else { "NONE" };
        json!({"id": id, "body": text, "user": user(author), "author_association": association})
    }

    /// Has `actor` set or remove a label. `event` is `labeled` or `unlabeled`.
    pub fn label(&mut self, actor: &str, event: &str, name: &str) {
        self.events.push(json!({"event": event, "actor": user(actor), "label": {"name": name}}));
    }

    fn token_owner(&self) -> &'static str {
        if self.is_workflow_token { WORKFLOW } else { ME }
    }

    fn answer(&mut self, request: &Request) -> Response {
        match request.path()[..] {
            _ if !request.header("authorization").ends_with(&format!(" github-{TOKEN}")) => {
                refusal(401, "Bad credentials")
            }
            _ if request.header("user-agent").is_empty() => {
                refusal(403, "Request forbidden by administrative rules.")
            }
            ["api", "v3", "user"] if self.is_workflow_token => {
                refusal(403, "Resource not accessible by integration")
            }
            ["api", "graphql"] if request.body["query"] == "{ viewer { login } }" => {
                Response::json(200, json!({"data": {"viewer": {"login": self.token_owner()}}}))
            }
            ["api", "v3", "user"] => Response::json(200, json!({"login": ME})),
            ["api", "graphql"] => self.threads(
                request.body["variables"]["after"].as_str().map_or(0, |it| it.parse().unwrap()),
            ),
            ["api", "v3", "repos", "acme", "shop", ref rest @ ..] => {
                let answer = if request.method == "GET" {
                    self.read(request, rest)
                } else {
                    self.write(request, rest)
                };
                answer.unwrap_or_else(|| refusal(404, "Not Found"))
            }
            _ => refusal(404, "Not Found"),
        }
    }

    fn read(&self, request: &Request, path: &[&str]) -> Option<Response> {
        let list = |items: &[Value]| paged(request, items, Value::from);
        Some(match path {
            ["issues", number] => Response::json(
                200,
                self.issues.iter().find(|it| is(&it["number"], number))?.clone(),
            ),
            ["issues", _, "comments"] => list(&self.comments),
            ["issues", _, "events"] => list(&self.events),
            ["pulls"] => {
                // Without an owner the filter is ignored.
                let branch =
                    request.query("head").and_then(|head| Some(head.split_once(':')?.1.to_owned()));
                let pulls = self
                    .pulls
                    .iter()
                    .filter(|pull| branch.as_ref().is_none_or(|it| pull["head"]["ref"] == *it));
                list(&Vec::from_iter(
                    pulls.filter_map(|pull| self.pull(&pull["number"].to_string())),
                ))
            }
            ["pulls", number] if request.header("accept").ends_with("diff") => {
                match self.diff(number)? {
                    diff if diff.matches("diff --git").count() > MAX_DIFF_FILES => {
                        refusal(406, "Sorry, the diff exceeded the maximum number of files (300).")
                    }
                    diff => Response::text(200, "text/plain", &diff),
                }
            }
            ["pulls", number] => Response::json(200, self.pull(number)?),
            ["pulls", number, "files"] => list(&self.files(number)?),
            ["pulls", _, "comments"] => list(&self.line_comments),
            ["pulls", _, "reviews"] => list(&self.reviews),
            ["commits", _, "check-runs"] => {
                paged(request, &self.check_runs, |it| json!({"check_runs": it}))
            }
            ["commits", _, "status"] => {
                paged(request, &self.statuses, |it| json!({"statuses": it}))
            }
            ["collaborators", user, "permission"] => Response::json(
                200,
                json!({"permission": if [ME, "maintainer"].contains(user) { "write" } else { "read" }}),
            ),
            _ => return None,
        })
    }

    fn write(&mut self, Request { method, body, .. }: &Request, path: &[&str]) -> Option<Response> {
        let (text, invalid) =
            (body["body"].as_str().unwrap_or_default(), |why| Some(refusal(422, why)));
        let written = match (method.as_str(), path) {
            _ if text.chars().count() > 65_536 => return invalid("Body is too long"),
            ("POST", ["issues", _, "comments"]) => {
                self.comments.push(Self::comment(
                    self.comments.len() + 1,
                    self.token_owner(),
                    text,
                ));
                self.comments.last()?.clone()
            }
            ("PATCH", ["issues", "comments", id]) => {
                rewritten(self.comments.iter_mut().find(|it| is(&it["id"], id))?, text)
            }
            ("PATCH", ["pulls", number]) => {
                let pull = self.pulls.iter_mut().find(|it| is(&it["number"], number))?;
                if body["base"].is_string() {
                    pull["base"]["ref"] = body["base"].clone();
                }
                if body["body"].is_string() { rewritten(pull, text) } else { pull.clone() }
            }
            ("POST", ["pulls"]) if self.lacks_drafts && body["draft"] == true => {
                return invalid("Draft pull requests are not supported in this repository.");
            }
            ("POST", ["pulls"]) => {
                let head = body["head"].as_str()?;
                let (owner, branch) = head.split_once(':').unwrap_or(("acme", head));
                let end = json!({"ref": branch, "repo": {"full_name": format!("{owner}/shop")}});
                if self.pulls.iter().any(|pull| pull["head"]["ref"] == branch)
                    || self.git(&["rev-parse", body["base"].as_str()?]).is_none()
                    || self.commit_of(&end).is_none()
                {
                    return invalid("Validation Failed");
                }
                let pull = self.open(branch);
                pull["head"] = end;
                pull["base"]["ref"] = body["base"].clone();
                (pull["title"], pull["draft"]) = (body["title"].clone(), body["draft"].clone());
                let number = rewritten(pull, text)["number"].to_string();
                self.pull(&number)?
            }
            ("POST", ["pulls", number, "reviews"]) => {
                let (files, comments) = (self.files(number)?, body["comments"].as_array()?);
                if text.is_empty()
                    || body["event"] != "COMMENT"
                    || !comments.iter().all(|it| is_in_diff(it, &files))
                {
                    return invalid("Line could not be resolved");
                }
                for comment in comments {
                    self.thread(
                        ME,
                        (comment["path"].as_str()?, comment["line"].as_u64()?),
                        comment["body"].as_str()?,
                    );
                }
                self.reviews.push(
                    json!({"id": 1, "state": "COMMENTED", "body": text, "user": {"login": ME}}),
                );
                self.reviews.last()?.clone()
            }
            _ => return None,
        };
        let is_created = method == "POST" && !path.ends_with(&["reviews"]);
        Some(Response::json(if is_created { 201 } else { 200 }, written))
    }

    fn threads(&self, after: usize) -> Response {
        let firsts: Vec<_> = self
            .line_comments
            .iter()
            .filter(|it| it["in_reply_to_id"].is_null())
            .map(|it| &it["id"])
            .collect();
        let nodes = firsts.iter().skip(after).take(100).map(|id| json!({"isResolved": self.resolved.contains(id), "comments": {"nodes": [{"fullDatabaseId": id.to_string()}]}}));
        let page = json!({"hasNextPage": after + 100 < firsts.len(), "endCursor": (after + 100).to_string()});
        Response::json(
            200,
            json!({"data": {"repository": {"pullRequest": {"reviewThreads": {"pageInfo": page, "nodes": Vec::from_iter(nodes)}}}}}),
        )
    }

    fn pull(&self, number: &str) -> Option<Value> {
        let mut pull = self.pulls.iter().find(|pull| is(&pull["number"], number))?.clone();
        for end in ["head", "base"] {
            pull[end]["sha"] = self.commit_of(&pull[end])?.trim().into();
        }
        Some(pull)
    }

    /// Where one end of a pull request stands. The fork `me/shop` is `fork.git`, beside the origin.
    fn commit_of(&self, end: &Value) -> Option<String> {
        let is_fork = end["repo"]["full_name"] == "me/shop";
        let folder =
            if is_fork { self.origin.with_file_name("fork.git") } else { self.origin.clone() };
        self.git(&["--git-dir", folder.to_str()?, "rev-parse", end["ref"].as_str()?])
    }

    fn diff(&self, number: &str) -> Option<String> {
        self.git(&["diff", &format!("main...{}", self.pull(number)?["head"]["ref"].as_str()?)])
    }

    fn files(&self, number: &str) -> Option<Vec<Value>> {
        let file = |section: &str| {
            let status = if section.contains("\nnew file") { "added" } else { "modified" };
            Some(
                json!({"filename": section.lines().next()?.split_once(" b/")?.1, "status": status, "changes": 1, "patch": section[section.find("@@ ")?..]}),
            )
        };
        Some(self.diff(number)?.split("diff --git ").filter_map(file).collect())
    }

    fn git(&self, arguments: &[&str]) -> Option<String> {
        super::git(&self.origin, arguments)
    }
}

fn user(login: &str) -> Value {
    json!({"login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }})
}

fn rewritten(item: &mut Value, text: &str) -> Value {
    item["body"] = text.into();
    item.clone()
}

fn is_in_diff(comment: &Value, files: &[Value]) -> bool {
    let patch = files
        .iter()
        .find(|file| file["filename"] == comment["path"])
        .and_then(|file| file["patch"].as_str());
    let mut ranges = patch
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.strip_prefix("@@ ")?.split(' ').nth(1));
    ranges.any(|range| {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        let [start, count] = [start, count].map(|number| number.parse::<u64>().unwrap());
        (start..start + count).contains(&comment["line"].as_u64().unwrap())
    })
}

fn paged(request: &Request, items: &[Value], wrap: fn(Vec<Value>) -> Value) -> Response {
    super::paged(request, ("per_page", 30, 100), items, wrap)
}

fn refusal(status: u16, message: &str) -> Response {
    Response::json(status, json!({"message": message}))
}

fn is(number: &Value, in_path: &str) -> bool {
    in_path.parse().is_ok_and(|wanted: u64| *number == wanted)
}
