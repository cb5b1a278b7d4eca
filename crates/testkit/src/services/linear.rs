use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::TOKEN;
use crate::{Request, Response, Site};

const PAGE_SIZE: usize = 100;

/// Linear, with the one issue ENG-1.
#[derive(Clone, Debug)]
pub struct Linear {
    /// Its server.
    pub site: Site,
    comments: Arc<Mutex<Vec<String>>>,
}

impl Linear {
    /// The issue gets this `description`, and no comment.
    pub fn start(description: &'static str) -> Self {
        let comments = Arc::<Mutex<Vec<String>>>::default();
        let shared = Arc::clone(&comments);
        let site =
            Site::serve(move |request| answer(request, description, &mut shared.lock().unwrap()));
        Self { site, comments }
    }

    /// Those that lead to it.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        vec![
            ("LINEAR_API_URL", self.site.url.clone()),
            ("LINEAR_API_KEY", format!("linear-{TOKEN}")),
        ]
    }

    /// The comments. It answers nothing while they are kept.
    pub fn comments(&self) -> MutexGuard<'_, Vec<String>> {
        self.comments.lock().unwrap()
    }
}

fn answer(request: &Request, description: &str, comments: &mut Vec<String>) -> Response {
    let (query, variables) =
        (request.body["query"].as_str().unwrap_or_default(), &request.body["variables"]);
    let refusal =
        |status, message| Response::json(status, json!({"errors": [{"message": message}]}));
    let none = json!({"nodes": []});
    let data = match () {
        () if request.header("authorization") != format!("linear-{TOKEN}") => {
            return refusal(401, "Authentication required, not authenticated");
        }
        () if query.contains("viewer") => json!({"viewer": {"name": "Developer"}}),
        () if query.contains("commentCreate") => {
            comments.extend(variables["input"]["body"].as_str().map(str::to_owned));
            json!({"commentCreate": {"success": true}})
        }
        () if variables["id"] != "ENG-1" => return refusal(200, "Entity not found: Issue"),
        () if query.contains("comments(") => {
            let start = variables["after"].as_str().map_or(0, |it| it.parse().unwrap());
            json!({"issue": {"attachments": none, "comments": page(comments, start)}})
        }
        () => {
            let blocker =
                json!({"identifier": "ENG-2", "title": "Coupon table", "state": {"name": "Done"}});
            json!({"issue": {
                "title": "Refuse a free cart", "description": description, "url": "https://linear.example/acme/issue/ENG-1",
                "labels": none, "attachments": none, "relations": none,
                "inverseRelations": {"nodes": [{"type": "blocks", "issue": blocker}]},
            }})
        }
    };
    Response::json(200, json!({"data": data}))
}

/// The newest come first.
fn page(comments: &[String], start: usize) -> Value {
    let node = |(at, body): (usize, &String)| json!({"body": body, "createdAt": format!("2026-01-01T00:00:00.{at:03}Z"), "user": {"name": "Product owner"}});
    let nodes = comments.iter().enumerate().rev().skip(start).take(PAGE_SIZE).map(node);
    let end = start + PAGE_SIZE;
    json!({"nodes": Vec::from_iter(nodes), "pageInfo": {"hasNextPage": end < comments.len(), "endCursor": end.to_string()}})
}
