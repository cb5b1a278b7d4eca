//! Linear, whose only API is GraphQL.

use async_trait::async_trait;
use futures::FutureExt;
use pitcrew_agent_core::{Document, Ticket, TicketKey, text};
use serde_json::{Value, json};

use crate::identity::Identity;
use crate::rest::{Api, retry_if_answer_lost};
use crate::service::{PublicSite, Row};
use crate::tracker::{QUESTIONS_OPENING, online_ticket, questions_as_markdown, unasked};
use crate::{Background, Error, Passage, Service, ServiceAccess, Tracker, TrackerConnector};

pub(crate) const ROW: Row = Row {
    id: "linear",
    name: "Linear",
    url_variable: "LINEAR_API_URL",
    token_variables: &["LINEAR_API_KEY"],
    public_site: Some(PublicSite {
        url: "https://api.linear.app/",
        exception: "only behind a proxy",
    }),
    api_path: "graphql/",
    // An API key goes without a scheme.
    scheme: |token| if token.starts_with("lin_oauth_") { "Bearer " } else { "" },
    identity: Identity::Asked(|api| async move { Linear(api).viewer().await }.boxed()),
    tracker: Some(&Connector),
    ..Row::USUAL
};

const VIEWER: &str = "query { viewer { name } }";
const ISSUE: &str = "query($id: String!) { issue(id: $id) { title description url \
    labels { nodes { name } } attachments { nodes { url } } \
    relations { nodes { type relatedIssue { identifier title state { name } } } } \
    inverseRelations { nodes { type issue { identifier title state { name } } } } } }";
const COMMENTS: &str = "query($id: String!, $after: String) { issue(id: $id) { attachments { nodes { url } } \
    comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { body createdAt user { name } } } } }";
const COMMENT: &str =
    "mutation($input: CommentCreateInput!) { commentCreate(input: $input) { success } }";
const MAX_PAGES: usize = 50;
const MAX_SAID_CHARS: usize = 300;

struct Linear(Api);

struct Connector;

impl TrackerConnector for Connector {
    fn id(&self) -> &'static str {
        ROW.id
    }

    fn may_have(&self, _: &TicketKey) -> bool {
        true
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error> {
        let api = access.accounts.at(Service::Linear)?.map(Api::new).transpose()?;
        Ok(api.map(|api| Box::new(Linear(api)) as _))
    }
}

#[async_trait]
impl Tracker for Linear {
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let issue = self.issue(ISSUE, json!({"id": key})).await?;
        let fields =
            [&issue["title"], &issue["description"], &issue["url"], &issue["labels"]["nodes"]];
        let mut ticket = online_ticket(key, ROW.name, fields);
        let outward = nodes(&issue["relations"]).map(|it| relation(it, &it["relatedIssue"], false));
        let inward = nodes(&issue["inverseRelations"]).map(|it| relation(it, &it["issue"], true));
        ticket.related = outward.chain(inward).flatten().collect();
        Ok(ticket)
    }

    /// A comment with no user comes from an integration, through which anyone may have written.
    async fn background(&self, ticket: &Ticket) -> Background {
        let mut background = Background::default();
        let (comments, links) =
            background.or_gap("the issue's comments", self.comments(&ticket.key).await);
        let passage = |comment: &Value| {
            let body = comment["body"].as_str().filter(|it| !it.starts_with(QUESTIONS_OPENING))?;
            Some(Passage::new(comment["user"]["name"].as_str()?, Document::from_markdown(body)))
        };
        background.comments = comments.iter().rev().filter_map(passage).collect();
        background.links = links;
        background
    }

    async fn ask(&self, key: &TicketKey, questions: &[String]) -> Result<usize, Error> {
        retry_if_answer_lost(|| self.add_questions(key, questions)).await
    }
}

impl Linear {
    async fn viewer(&self) -> Result<Option<String>, Error> {
        let reply =
            self.0.search(self.0.account.join("graphql"), &json!({"query": VIEWER})).await?;
        Ok(data(reply)?["viewer"]["name"].as_str().map(str::to_owned))
    }

    /// The answer to a `query` about the issue whose key is the variable `id`.
    async fn issue(&self, query: &str, variables: Value) -> Result<Value, Error> {
        let request = json!({"query": query, "variables": variables});
        let reply = self.0.search(self.0.account.join("graphql"), &request).await;
        match (reply.and_then(data), variables["id"].as_str().and_then(|it| it.parse().ok())) {
            (Err(Error::Refused { said, .. }), Some(key)) if said.contains("Entity not found") => {
                Err(Error::not_found(key))
            }
            (Ok(data), Some(key)) if data["issue"].is_null() => Err(Error::not_found(key)),
            (data, _) => Ok(data?["issue"].take()),
        }
    }

    /// The issue's comments, the oldest first, and the addresses of its attachments.
    async fn comments(&self, key: &TicketKey) -> Result<(Vec<Value>, Vec<String>), Error> {
        let mut comments = Vec::new();
        let mut issue = Value::Null;
        for _ in 0..MAX_PAGES {
            let after = &issue["comments"]["pageInfo"]["endCursor"];
            issue = self.issue(COMMENTS, json!({"id": key, "after": after})).await?;
            comments.extend(nodes(&issue["comments"]).cloned());
            if issue["comments"]["pageInfo"]["hasNextPage"] != true {
                break;
            }
        }
        comments.sort_by_cached_key(|comment| comment["createdAt"].to_string());
        let links =
            nodes(&issue["attachments"]).filter_map(|it| Some(it["url"].as_str()?.to_owned()));
        Ok((comments, links.collect()))
    }

    /// Linear shows an HTML comment, so our own are known by their first line.
    async fn add_questions(&self, key: &TicketKey, questions: &[String]) -> Result<usize, Error> {
        let (comments, _) = self.comments(key).await?;
        let bodies = comments.iter().filter_map(|comment| comment["body"].as_str());
        let new = unasked(
            questions,
            bodies.filter(|it| it.starts_with(QUESTIONS_OPENING)).map(str::to_owned),
        );
        if !new.is_empty() {
            let input = json!({"issueId": key, "body": questions_as_markdown(&new)});
            let request = json!({"query": COMMENT, "variables": {"input": input}});
            if data(self.0.post("graphql", &request).await?)?["commentCreate"]["success"] != true {
                return Err(Error::unanswered(
                    ROW.name,
                    "a comment",
                    "it was not made",
                    "Try again.",
                ));
            }
        }
        Ok(new.len())
    }
}

/// GraphQL tells of most errors with the status 200.
fn data(mut reply: Value) -> Result<Value, Error> {
    let Some(message) = reply["errors"][0]["message"].as_str() else {
        return Ok(reply["data"].take());
    };
    Err(Error::Refused {
        service: ROW.name,
        status: 200,
        request: "a query".to_owned(),
        said: format!(", saying {:?}", text::clip(&text::one_line(message), MAX_SAID_CHARS)),
        fix: "Check that LINEAR_API_KEY is valid, and may read the issue and comment on it."
            .to_owned(),
    })
}

fn nodes(connection: &Value) -> impl Iterator<Item = &Value> {
    connection["nodes"].as_array().into_iter().flatten()
}

/// Such as `is blocked by ENG-7 (Done): Coupon table`.
fn relation(link: &Value, other: &Value, is_inward: bool) -> Option<String> {
    let how = match (link["type"].as_str()?, is_inward) {
        ("blocks", false) => "blocks",
        ("blocks", true) => "is blocked by",
        ("duplicate", false) => "duplicates",
        ("duplicate", true) => "is duplicated by",
        _ => "relates to",
    };
    let [key, state, title] =
        [&other["identifier"], &other["state"]["name"], &other["title"]].map(Value::as_str);
    Some(format!("{how} {} ({}): {}", key?, state?, title?))
}
