use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::TOKEN;
use crate::{Request, Response, Site};

const EMAIL: &str = "dev@example.com";
const FIELDS: &[(&str, &str)] = &[
    ("summary", "Summary"),
    ("customfield_10050", "Acceptance Criteria"),
    ("customfield_10051", "Team"),
];
const EMBEDDED_COMMENTS: usize = 2;

/// Jira, with Confluence under `/wiki`.
#[derive(Clone, Debug)]
pub struct Jira {
    /// Its server.
    pub site: Site,
    is_cloud: bool,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    issues: BTreeMap<String, Value>,
    comments: BTreeMap<String, Vec<Value>>,
    links: BTreeMap<String, Vec<Value>>,
    pages: BTreeMap<String, Value>,
}

impl Jira {
    /// Where people see a site that is reached through the gateway.
    pub const SITE: &str = "https://acme.atlassian.example";

    /// It wants an email address, and speaks ADF.
    pub fn cloud() -> Self {
        Self::start(true)
    }

    /// It wants a bearer token, and speaks wiki markup.
    pub fn data_center() -> Self {
        Self::start(false)
    }

    /// Those that lead to it.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let own = if self.is_cloud {
            ("JIRA_EMAIL", EMAIL.to_owned())
        } else {
            ("CONFLUENCE_URL", format!("{}/wiki", self.site.url))
        };
        vec![("JIRA_URL", self.site.url.clone()), ("JIRA_API_TOKEN", format!("jira-{TOKEN}")), own]
    }

    /// Sets an issue, with its criteria in a custom field.
    pub fn put(&self, key: &str, summary: &str, description: &str, criteria: &[&str]) {
        let list = match self.is_cloud {
            _ if criteria.is_empty() => Value::Null,
            true => {
                let items = criteria
                    .iter()
                    .map(|it| json!({"type": "listItem", "content": self.rich(it)["content"]}));
                json!({"type": "doc", "version": 1, "content": [{"type": "bulletList", "content": Vec::from_iter(items)}]})
            }
            false => criteria.iter().map(|it| format!("* {it}\n")).collect::<String>().into(),
        };
        let fields = json!({"summary": summary, "description": self.rich(description), "labels": [], "issuetype": {"name": "Story"}, "customfield_10050": list, "customfield_10051": "Checkout"});
        self.state.lock().unwrap().issues.insert(key.to_owned(), fields);
    }

    /// Sets one more field of an issue.
    pub fn set(&self, key: &str, field: &str, value: Value) {
        self.state.lock().unwrap().issues.get_mut(key).unwrap()[field] = value;
    }

    /// Adds the product owner's comment.
    pub fn comment(&self, key: &str, text: &str) {
        let comment = json!({"author": {"displayName": "Product owner"}, "body": self.rich(text)});
        self.state.lock().unwrap().comments.entry(key.to_owned()).or_default().push(comment);
    }

    /// The bodies of an issue's comments.
    pub fn comments(&self, key: &str) -> Vec<Value> {
        self.state
            .lock()
            .unwrap()
            .comments
            .get(key)
            .into_iter()
            .flatten()
            .map(|it| it["body"].clone())
            .collect()
    }

    /// Adds a remote link.
    pub fn link(&self, key: &str, url: &str) {
        self.state
            .lock()
            .unwrap()
            .links
            .entry(key.to_owned())
            .or_default()
            .push(json!({"object": {"url": url}}));
    }

    /// Adds a Confluence page, and gives its address.
    pub fn page(&self, id: u64, title: &str, storage: &str) -> String {
        let page = json!({"id": id.to_string(), "type": "page", "title": title, "body": {"storage": {"value": storage, "representation": "storage"}}});
        self.state.lock().unwrap().pages.insert(id.to_string(), page);
        format!("{}/wiki/spaces/SHOP/pages/{id}/Page", self.site.url)
    }

    fn rich(&self, text: &str) -> Value {
        let paragraph = json!({"type": "paragraph", "content": [{"type": "text", "text": text}]});
        if self.is_cloud {
            json!({"type": "doc", "version": 1, "content": [paragraph]})
        } else {
            text.into()
        }
    }

    fn start(is_cloud: bool) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        Self {
            site: Site::serve(move |request| shared.lock().unwrap().answer(request, is_cloud)),
            is_cloud,
            state,
        }
    }
}

impl State {
    fn answer(&mut self, request: &Request, is_cloud: bool) -> Response {
        let (credentials, version) = match is_cloud {
            true => {
                (format!("Basic {}", BASE64_STANDARD.encode(format!("{EMAIL}:jira-{TOKEN}"))), "3")
            }
            false => (format!("Bearer jira-{TOKEN}"), "2"),
        };
        if request.header("authorization") != credentials {
            return refusal(401, "Client must be authenticated to access this resource.");
        }
        let has =
            |name: &str, value: &str| request.query(name).is_some_and(|it| it.contains(value));
        let page = |page: Option<&Value>, has_body: bool| match page {
            Some(page) if has_body => Response::json(200, page.clone()),
            Some(page) => Response::json(200, json!({"id": page["id"], "title": page["title"]})),
            None => refusal(404, "No content found."),
        };
        // The gateway has the same API below the product and the site's id.
        let path = match request.path()[..] {
            ["ex", "jira" | "confluence", _, ref rest @ ..] => rest.to_vec(),
            ref whole => whole.to_vec(),
        };
        match path[..] {
            ["rest", "api", "3", "serverInfo"] => {
                Response::json(200, json!({"baseUrl": Jira::SITE}))
            }
            ["wiki", "api", "v2", "pages", id] if is_cloud => {
                page(self.pages.get(id), has("body-format", "storage"))
            }
            ["wiki", "rest", "api", "content", id] => {
                page(self.pages.get(id), has("expand", "body.storage"))
            }
            ["wiki", "rest", "api", "content"] => {
                let found = self
                    .pages
                    .values()
                    .filter(|page| page["title"].as_str() == request.query("title").as_deref());
                Response::json(200, json!({"results": Vec::from_iter(found)}))
            }
            ["rest", "api", asked, "field"] if asked == version => Response::json(
                200,
                Vec::from_iter(FIELDS.iter().map(|(id, name)| json!({"id": id, "name": name}))),
            ),
            ["rest", "api", asked, "issue", key, ref rest @ ..]
                if asked == version && self.issues.contains_key(key) =>
            {
                self.about_issue(request, key, rest, is_cloud)
            }
            _ => refusal(404, "Issue does not exist or you do not have permission to see it."),
        }
    }

    fn about_issue(
        &mut self,
        request: &Request,
        key: &str,
        rest: &[&str],
        is_cloud: bool,
    ) -> Response {
        let comments = self.comments.entry(key.to_owned()).or_default();
        let page = |start: usize, most: usize| json!({"startAt": start, "maxResults": most, "total": comments.len(), "comments": Vec::from_iter(comments.iter().skip(start).take(most))});
        match (&*request.method, rest) {
            ("GET", []) => {
                let mut issue = json!({"key": key, "fields": self.issues[key]});
                issue["fields"]["comment"] = page(0, EMBEDDED_COMMENTS);
                if let Some(wanted) = request.query("fields") {
                    issue["fields"]
                        .as_object_mut()
                        .unwrap()
                        .retain(|name, _| wanted.split(',').any(|it| it == name));
                }
                if request.query("expand").is_some_and(|it| it.contains("names")) {
                    issue["names"] = FIELDS.iter().copied().collect();
                }
                Response::json(200, issue)
            }
            ("GET", ["comment"]) => Response::json(
                200,
                page(request.number("startAt", 0), request.number("maxResults", 50).min(100)),
            ),
            ("GET", ["remotelink"]) => {
                Response::json(200, self.links.get(key).cloned().unwrap_or_default())
            }
            ("POST", ["comment"]) => {
                let (body, text) = (&request.body["body"], request.body["body"].to_string());
                let is_document =
                    body["type"] == "doc" && body["version"] == 1 && !text.contains(r#""text":"""#);
                if text.len() > 32_767 || !(if is_cloud { is_document } else { body.is_string() }) {
                    return Response::json(
                        400,
                        json!({"errorMessages": [], "errors": {"comment": "Comment body is not valid!"}}),
                    );
                }
                let comment = json!({"id": comments.len().to_string(), "author": {"displayName": "Developer"}, "body": body});
                comments.push(comment.clone());
                Response::json(201, comment)
            }
            _ => refusal(405, "Method not allowed."),
        }
    }
}

fn refusal(status: u16, message: &str) -> Response {
    Response::json(status, json!({"errorMessages": [message], "errors": {}}))
}
