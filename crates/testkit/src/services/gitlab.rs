//! GitLab's API over what is [`Hosted`].

use serde_json::{Value, json};

use super::hosted::{Comment, Hosted, Pull, USERS, position, user_id};
use super::{TOKEN, paged};
use crate::{Request, Response};

const PROJECT_ID: u64 = 7;

pub(super) fn answer(hosted: &mut Hosted, request: &Request) -> Response {
    let mut texts = ["body", "description"].into_iter().filter_map(|it| request.body[it].as_str());
    let found = match request.path()[..] {
        _ if request.header("authorization") != format!("Bearer gitlab-{TOKEN}") => {
            Some(refusal(401, "401 Unauthorized"))
        }
        // The real one would run the command.
        _ if texts.any(|text| text.lines().any(|line| line.starts_with('/'))) => {
            Some(refusal(400, "a quick action was sent"))
        }
        ["api", "v4", "user"] => Some(Response::json(200, user(USERS[0]))),
        ["api", "v4", "projects", "acme%2Fshop" | "7", ref rest @ ..] => match &*request.method {
            "GET" => read(hosted, request, rest),
            method => write(hosted, method, rest, &request.body),
        },
        _ => None,
    };
    found.unwrap_or_else(|| refusal(404, "404 Not found"))
}

fn read(hosted: &Hosted, request: &Request, path: &[&str]) -> Option<Response> {
    let list = |items: Vec<Value>| paged(request, ("per_page", 20, 100), &items, Value::from);
    let pull = |number| hosted.pulls.get(position(number)?);
    let job = hosted
        .failed_job
        .iter()
        .map(|_| json!({"id": 9, "name": "test", "status": "failed", "allow_failure": false}));
    Some(match *path {
        ["issues", "1"] => {
            let [title, description] = &hosted.issue;
            let url = "https://gitlab.example/acme/shop/-/issues/1";
            Response::json(
                200,
                json!({"iid": 1, "title": title, "description": description, "labels": [], "web_url": url}),
            )
        }
        ["issues" | "merge_requests", _, "notes"] => list(hosted.listed(false).map(note).collect()),
        ["merge_requests"] => {
            let branch = request.query("source_branch");
            let pulls = hosted.pulls.iter().enumerate();
            let pulls =
                pulls.filter(|(_, it)| branch.as_ref().is_none_or(|wanted| *wanted == it.branch));
            list(pulls.map(|(at, _)| merge_request(hosted, at)).collect())
        }
        ["merge_requests", number] => {
            let base = hosted.commit_of(&pull(number)?.base);
            let mut found = merge_request(hosted, position(number)?);
            found["diff_refs"] =
                json!({"base_sha": base, "start_sha": base, "head_sha": found["sha"]});
            Response::json(200, found)
        }
        ["merge_requests", number, "versions"] => {
            let [base, head] =
                [&pull(number)?.base, &pull(number)?.branch].map(|it| hosted.commit_of(it));
            list(vec![
                json!({"id": 1, "base_commit_sha": base, "start_commit_sha": base, "head_commit_sha": head}),
            ])
        }
        ["merge_requests", number, "diffs"] => {
            list(hosted.diff(pull(number)?)?.split("diff --git ").filter_map(file).collect())
        }
        ["merge_requests", _, "discussions"] => list(
            hosted
                .listed(true)
                .map(|it| json!({"id": it.0.to_string(), "notes": [note(it)]}))
                .collect(),
        ),
        ["merge_requests", number, "pipelines"] => {
            let head = hosted.commit_of(&pull(number)?.branch);
            list(
                job.map(
                    |_| json!({"id": 5, "project_id": PROJECT_ID, "sha": head, "status": "failed"}),
                )
                .collect(),
            )
        }
        ["pipelines", "5", "jobs"] | ["repository", "commits", _, "statuses"] => {
            list(job.collect())
        }
        ["pipelines", "5", "bridges"] => list(Vec::new()),
        ["jobs", "9", "trace"] => Response::text(200, "text/plain", hosted.failed_job.as_ref()?),
        ["members", "all", id] => {
            let level = [30, 40, 20].get(position(id)?)?;
            Response::json(200, json!({"access_level": level}))
        }
        _ => return None,
    })
}

fn write(hosted: &mut Hosted, method: &str, path: &[&str], body: &Value) -> Option<Response> {
    let text = |name: &str| body[name].as_str().map(str::to_owned);
    let id = match (method, path) {
        ("POST", ["merge_requests"]) => {
            let (branch, base) = (text("source_branch")?, text("target_branch")?);
            if hosted.pulls.iter().any(|it| it.branch == branch) {
                return Some(refusal(
                    409,
                    "Another open merge request already exists for this source branch",
                ));
            }
            hosted.pulls.push(Pull {
                title: text("title")?,
                body: text("description")?,
                branch,
                base,
            });
            return Some(Response::json(201, merge_request(hosted, hosted.pulls.len() - 1)));
        }
        ("PUT", ["merge_requests", number]) => {
            let pull = hosted.pulls.get_mut(position(number)?)?;
            pull.body = text("description").unwrap_or(pull.body.clone());
            pull.base = text("target_branch").unwrap_or(pull.base.clone());
            return Some(Response::json(200, merge_request(hosted, position(number)?)));
        }
        ("POST", [_, _, "notes"]) => hosted.comment(USERS[0], None, &text("body")?),
        ("PUT", [_, _, "notes", id]) => {
            hosted.comments.get_mut(position(id)?)?.text = text("body")?;
            position(id)? + 1
        }
        ("POST", ["merge_requests", _, "discussions"]) => {
            let place = &body["position"];
            if !["base_sha", "start_sha", "head_sha", "old_path"]
                .iter()
                .all(|it| place[it].is_string())
            {
                return Some(refusal(400, "position is incomplete"));
            }
            let line = (place["new_path"].as_str()?, place["new_line"].as_u64()?);
            hosted.comment(USERS[0], Some(line), &text("body")?)
        }
        _ => return None,
    };
    Some(Response::json(
        if method == "POST" { 201 } else { 200 },
        note((id, &hosted.comments[id - 1])),
    ))
}

/// As a list has it, with no `diff_refs`.
fn merge_request(hosted: &Hosted, at: usize) -> Value {
    let Pull { title, body, branch, base } = &hosted.pulls[at];
    json!({
        "iid": at + 1, "title": title, "description": body, "draft": title.starts_with("Draft:"),
        "web_url": format!("https://gitlab.example/acme/shop/-/merge_requests/{}", at + 1),
        "source_branch": branch, "target_branch": base, "sha": hosted.commit_of(branch),
        "source_project_id": PROJECT_ID, "target_project_id": PROJECT_ID,
    })
}

fn file(section: &str) -> Option<Value> {
    let path = section.lines().next()?.split_once(" b/")?.1;
    let [is_new, is_deleted] = ["\nnew file", "\ndeleted file"].map(|it| section.contains(it));
    let hunks = &section[section.find("@@ ")?..];
    Some(
        json!({"old_path": path, "new_path": path, "new_file": is_new, "deleted_file": is_deleted, "diff": hunks}),
    )
}

fn note((id, comment): (usize, &Comment)) -> Value {
    let place =
        comment.line.as_ref().map(|(path, line)| json!({"new_path": path, "new_line": line}));
    json!({
        "id": id, "body": comment.text, "author": user(comment.author), "system": false,
        "resolvable": place.is_some(), "resolved": comment.is_resolved, "position": place,
    })
}

fn user(name: &str) -> Value {
    json!({"id": user_id(name), "username": name})
}

fn refusal(status: u16, message: &str) -> Response {
    Response::json(status, json!({"message": message}))
}
