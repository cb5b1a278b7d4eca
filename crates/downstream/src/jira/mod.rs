//! Jira Cloud and Data Center.

mod comments;
pub(crate) mod issue;
mod passthrough;

use async_trait::async_trait;
use pitcrew_agent_core::{Ticket, TicketKey};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use self::issue::Issue;
use self::passthrough::Passthrough;
use crate::identity::Identity;
use crate::pool::Servers;
use crate::rest::{Api, Query, retry_if_answer_lost};
use crate::service::Row;
use crate::{
    Account, Background, Error, Service, ServiceAccess, Tracker, TrackerConnector, atlassian,
};

pub(crate) const ROW: Row = Row {
    id: "jira",
    name: "Jira",
    url_variable: "JIRA_URL",
    token_variables: &["JIRA_API_TOKEN"],
    email_variable: Some("JIRA_EMAIL"),
    identity: Identity::At("rest/api/2/myself", "displayName"),
    advice: atlassian::advice,
    tracker: Some(&Connector),
    ..Row::USUAL
};

/// A Jira site.
pub struct Jira(Transport);

enum Transport {
    Rest(Api),
    Passthrough(Passthrough),
}

struct Connector;

impl TrackerConnector for Connector {
    fn id(&self) -> &'static str {
        ROW.id
    }

    fn may_have(&self, _: &TicketKey) -> bool {
        true
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error> {
        let ServiceAccess { accounts, servers, .. } = *access;
        let jira = match (accounts.jira_via(), accounts.at(Service::Jira)?) {
            (None, Some(account)) => Some(Jira::new(account)?),
            (via, _) => via
                .or(servers.of_preset("jira"))
                .map(|server| Jira::through(servers.clone(), server)),
        };
        Ok(jira.map(|jira| Box::new(jira) as _))
    }
}

impl Jira {
    /// Cloud if the account has an email address, and else Data Center.
    pub fn new(account: Account) -> Result<Self, Error> {
        Ok(Self(Transport::Rest(Api::new(account)?)))
    }

    /// Cloud, through the `jira_get` and `jira_post` tools of one of `servers`.
    pub fn through(servers: Servers, server: &str) -> Self {
        Self(Transport::Passthrough(Passthrough { servers, server: server.to_owned() }))
    }

    fn is_cloud(&self) -> bool {
        !matches!(&self.0, Transport::Rest(api) if !api.account.is_cloud())
    }

    fn path(&self, rest: &str) -> String {
        format!("rest/api/{}/{rest}", if self.is_cloud() { 3 } else { 2 })
    }

    async fn get<T: DeserializeOwned>(&self, rest: &str, query: Query<'_>) -> Result<T, Error> {
        match &self.0 {
            Transport::Rest(api) => api.get(&self.path(rest), query).await,
            Transport::Passthrough(server) => server.get(&self.path(rest), query).await,
        }
    }

    async fn post(&self, rest: &str, body: &Value) -> Result<(), Error> {
        match &self.0 {
            Transport::Rest(api) => api.post::<Value>(&self.path(rest), body).await.map(drop),
            Transport::Passthrough(server) => server.post(&self.path(rest), body).await,
        }
    }

    async fn remote_links(&self, key: &TicketKey) -> Result<Vec<String>, Error> {
        let links: Vec<Value> = self.get(&format!("issue/{key}/remotelink"), &[]).await?;
        Ok(links
            .iter()
            .filter_map(|link| Some(link["object"]["url"].as_str()?.to_owned()))
            .collect())
    }
}

/// The address at which people see the site, with a closing slash. The gateway has no pages.
async fn site_of(api: &Api) -> Option<Url> {
    if !api.account.is_at_gateway() {
        return Some(api.account.url.clone());
    }
    let about: Value = api.get("rest/api/3/serverInfo", &[]).await.ok()?;
    let site = format!("{}/", about["baseUrl"].as_str()?.trim_end_matches('/'));
    Url::parse(&site).ok().filter(|url| url.scheme().starts_with("http"))
}

#[async_trait]
impl Tracker for Jira {
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let path = self.path(&format!("issue/{key}"));
        let (issue, url): (Issue, _) = match &self.0 {
            Transport::Rest(api) => {
                let (issue, site) =
                    tokio::join!(api.get(&path, &[("expand", "names")]), site_of(api));
                (issue?, site.and_then(|site| site.join(&format!("browse/{key}")).ok()))
            }
            Transport::Passthrough(server) => (server.issue(&path).await?, None),
        };
        let mut ticket = issue.into_ticket(key.clone());
        ticket.origin = ROW.name.to_owned();
        ticket.url = url.map(String::from);
        ticket.is_online = true;
        Ok(ticket)
    }

    async fn background(&self, ticket: &Ticket) -> Background {
        let (comments, links) =
            tokio::join!(self.comments(&ticket.key), self.remote_links(&ticket.key));
        let mut background = Background::default();
        let comments = background.or_gap("the ticket's comments", comments).into_iter().rev();
        background.comments =
            comments.filter(|it| !it.is_ours()).map(comments::Comment::into_passage).collect();
        background.links = background.or_gap("the ticket's links", links);
        background
    }

    async fn ask(&self, key: &TicketKey, questions: &[String]) -> Result<usize, Error> {
        retry_if_answer_lost(|| self.add_questions(key, questions)).await
    }
}
