//! Gitea's API over what is [`Hosted`]. Each comment on a line has a review of its own.

use serde_json::{Value, json};

use super::hosted::{Comment, Hosted, Pull, USERS, position, user_id};
use super::{TOKEN, paged};
use crate::{Request, Response};

const PAGE_SIZE: (&str, usize, usize) = ("limit", 30, 50);

pub(super) fn answer(hosted: &mut Hosted, request: &Request) -> Response {
    let found = match request.path()[..] {
        _ if request.header("authorization") != format!("token gitea-{TOKEN}") => {
            Some(refusal(401, "invalid username, password or token"))
        }
        ["api", "v1", "user"] => Some(Response::json(200, user(USERS[0]))),
        ["api", "v1", "repos", "acme", "shop", ref rest @ ..] => match &*request.method {
            "GET" => read(hosted, request, rest),
            method => write(hosted, method, rest, &request.body),
        },
        _ => None,
    };
    found.unwrap_or_else(|| refusal(404, "not found"))
}

fn read(hosted: &Hosted, request: &Request, path: &[&str]) -> Option<Response> {
    let list = |items: Vec<Value>| paged(request, PAGE_SIZE, &items, Value::from);
    let failed = hosted.failed_job.iter();
    let whole = match *path {
        ["issues", "1"] => {
            let [title, body] = &hosted.issue;
            let url = "https://gitea.example/acme/shop/issues/1";
            json!({"number": 1, "title": title, "body": body, "labels": [], "html_url": url})
        }
        ["issues", _, "comments"] => hosted.listed(false).map(comment).collect(),
        ["pulls"] => {
            return Some(list((0..hosted.pulls.len()).filter_map(|at| pull(hosted, at)).collect()));
        }
        ["pulls", name] if name.ends_with(".diff") => {
            let diff = hosted.diff(hosted.pulls.get(position(name.trim_end_matches(".diff"))?)?)?;
            return Some(Response::text(200, "text/plain", &diff));
        }
        ["pulls", number] => pull(hosted, position(number)?)?,
        ["pulls", _, "reviews"] => return Some(list(hosted.listed(true).map(review).collect())),
        ["pulls", _, "reviews", id, "comments"] => {
            json!([comment((position(id)? + 1, hosted.comments.get(position(id)?)?))])
        }
        ["commits", _, "status"] => {
            let status = json!({"context": "CI / test (pull_request)", "status": "failure", "target_url": "/acme/shop/actions/runs/1/jobs/0"});
            json!({"statuses": hosted.failed_job.as_ref().map(|_| [status])})
        }
        ["actions", "runs"] => json!({"workflow_runs": [{"id": 1}]}),
        ["actions", "runs", "1", "jobs"] => {
            json!({"jobs": Vec::from_iter(failed.map(|_| json!({"id": 9, "name": "test"})))})
        }
        ["actions", "jobs", "9", "logs"] => {
            return Some(Response::text(200, "text/plain", hosted.failed_job.as_ref()?));
        }
        ["collaborators", name, "permission"] if name == USERS[0] => json!({"permission": "write"}),
        ["collaborators", _, "permission"] => {
            return Some(refusal(403, "Only admins can query all permissions"));
        }
        ["assignees"] => USERS[..2].iter().copied().map(user).collect(),
        _ => return None,
    };
    Some(Response::json(200, whole))
}

fn write(hosted: &mut Hosted, method: &str, path: &[&str], body: &Value) -> Option<Response> {
    let text = |name: &str| body[name].as_str().map(str::to_owned);
    let (status, written) = match (method, path) {
        ("POST", ["pulls"]) => {
            let (branch, base) = (text("head")?, text("base")?);
            if hosted.pulls.iter().any(|it| it.branch == branch) {
                return Some(refusal(409, "pull request already exists for these targets"));
            }
            hosted.pulls.push(Pull { title: text("title")?, body: text("body")?, branch, base });
            (201, pull(hosted, hosted.pulls.len() - 1)?)
        }
        ("PATCH", ["pulls", number]) => {
            let edited = hosted.pulls.get_mut(position(number)?)?;
            edited.body = text("body").unwrap_or(edited.body.clone());
            edited.base = text("base").unwrap_or(edited.base.clone());
            (201, pull(hosted, position(number)?)?)
        }
        ("POST", ["issues", _, "comments"]) => {
            let id = hosted.comment(USERS[0], None, &text("body")?);
            (201, comment((id, hosted.comments.last()?)))
        }
        ("PATCH", ["issues", "comments", id]) => {
            let edited = hosted.comments.get_mut(position(id)?)?;
            edited.text = text("body")?;
            (200, comment((position(id)? + 1, edited)))
        }
        ("POST", ["pulls", _, "reviews"]) => {
            for remark in body["comments"].as_array()? {
                let line = (remark["path"].as_str()?, remark["new_position"].as_u64().unwrap_or(0));
                hosted.comment(USERS[0], Some(line), remark["body"].as_str()?);
            }
            (200, review(hosted.listed(true).last()?))
        }
        _ => return None,
    };
    Some(Response::json(status, written))
}

fn pull(hosted: &Hosted, at: usize) -> Option<Value> {
    let Pull { title, body, branch, base } = hosted.pulls.get(at)?;
    let end = |name: &str| json!({"ref": name, "sha": hosted.commit_of(name), "repo": {"full_name": "acme/shop"}});
    Some(json!({
        "number": at + 1, "title": title, "body": body, "draft": title.starts_with("WIP:"),
        "html_url": format!("https://gitea.example/acme/shop/pulls/{}", at + 1),
        "head": end(branch), "base": end(base),
    }))
}

fn review((id, comment): (usize, &Comment)) -> Value {
    json!({"id": id, "state": "COMMENT", "body": "", "user": user(comment.author), "comments_count": 1})
}

fn comment((id, comment): (usize, &Comment)) -> Value {
    let mut json = json!({"id": id, "body": comment.text, "user": user(comment.author)});
    if let Some((path, line)) = &comment.line {
        (json["path"], json["position"]) = (path.as_str().into(), (*line).into());
        json["pull_request_review_id"] = id.into();
        json["resolver"] = comment.is_resolved.then(|| user(USERS[0])).into();
    }
    json
}

fn user(name: &str) -> Value {
    json!({"id": user_id(name), "login": name})
}

fn refusal(status: u16, message: &str) -> Response {
    Response::json(status, json!({"message": message}))
}
