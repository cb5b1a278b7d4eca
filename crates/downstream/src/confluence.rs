//! The Confluence pages that a ticket links to.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use futures::future::join_all;
use pitcrew_agent_core::{Document, Ticket, secret, text};
use serde_json::Value;
use url::Url;

use crate::identity::Identity;
use crate::rest::Api;
use crate::service::Row;
use crate::{Account, Background, Error, Passage, Service, atlassian};

pub(crate) const ROW: Row = Row {
    id: "confluence",
    name: "Confluence",
    url_variable: "CONFLUENCE_URL",
    token_variables: &["CONFLUENCE_API_TOKEN"],
    email_variable: Some("JIRA_EMAIL"),
    shares_account: Some((Service::Jira, atlassian::confluence_of)),
    identity: Identity::At("rest/api/user/current", "displayName"),
    advice: |account, status| {
        atlassian::advice(account, status).filter(|_| account.is_at_gateway())
    },
    ..Row::USUAL
};

const MAX_PAGES: usize = 5;
const MAX_LINK_CHARS: usize = 200;
/// The parts of an address by which it is known to lead to Confluence.
const SIGNS: &[&str] = &["/wiki/spaces/", "/wiki/x/", "/wiki/pages/", "/display/", "pageId="];

/// A Confluence site: Cloud if the account has an email address, and else Data Center.
pub struct Confluence(Api);

/// How a link names a page.
#[derive(PartialEq)]
enum Page {
    Id(u64),
    Titled { space: String, title: String },
}

impl Confluence {
    /// The site of `account`.
    pub fn new(account: Account) -> Result<Self, Error> {
        Api::new(account).map(Self)
    }

    /// Adds the pages of this site that the ticket or its background links to. Any other link to
    /// Confluence is named as a gap.
    pub async fn add_pages(&self, ticket: &Ticket, background: &mut Background) {
        let site = self.site(ticket);
        let mut pages = Vec::new();
        let mut unread = Vec::new();
        for link in links(ticket, background) {
            match site.as_ref().and_then(|site| Self::page_at(site, &link)) {
                Some(page) if pages.contains(&page) => {}
                Some(page) => pages.push(page),
                None => unread.push(link),
            }
        }
        name_unread(&unread, "it is no page of the site that CONFLUENCE_URL names", background);
        if pages.len() > MAX_PAGES {
            pages.truncate(MAX_PAGES);
            background.gaps.push(format!("only the first {MAX_PAGES} linked pages were read"));
        }
        for page in join_all(pages.iter().map(|page| self.read(page))).await {
            let page = background.or_gap("a linked page", page.map(Some));
            background.pages.extend(page);
        }
    }

    /// Names the links to Confluence as gaps, for a user who has no account there.
    pub fn add_gaps(ticket: &Ticket, background: &mut Background) {
        name_unread(&links(ticket, background), "CONFLUENCE_URL is not set", background);
    }

    /// The address that links to this site start with. Behind the gateway, only a ticket of the same
    /// site tells it.
    fn site(&self, ticket: &Ticket) -> Option<Url> {
        if !self.0.account.is_at_gateway() {
            return Some(self.0.account.url.clone());
        }
        let url = ticket.url.as_deref().filter(|_| ticket.origin == Service::Jira.name())?;
        Url::parse(url).ok()?.join("/wiki/").ok()
    }

    fn page_at(site: &Url, url: &Url) -> Option<Page> {
        if url.origin() != site.origin() {
            return None;
        }
        if let Some((_, id)) = url.query_pairs().find(|(name, _)| name == "pageId") {
            return id.parse().ok().map(Page::Id);
        }
        let decoded = |part: &str| {
            url::form_urlencoded::parse(part.as_bytes()).next().map(|(text, _)| text.into_owned())
        };
        match url.path().strip_prefix(site.path())?.split('/').collect::<Vec<_>>()[..] {
            ["display", space, title] => {
                Some(Page::Titled { space: decoded(space)?, title: decoded(title)? })
            }
            ["x", short] => unshortened(short).map(Page::Id),
            ["spaces", _, "pages", "edit-v2", id]
            | ["spaces", _, "pages", id, ..]
            | ["pages", id, ..] => id.parse().ok().map(Page::Id),
            _ => None,
        }
    }

    async fn read(&self, page: &Page) -> Result<Passage, Error> {
        let body = ("expand", "body.storage");
        let page: Value = match page {
            Page::Id(id) if self.0.account.is_cloud() => {
                self.0.get(&format!("api/v2/pages/{id}"), &[("body-format", "storage")]).await?
            }
            Page::Id(id) => self.0.get(&format!("rest/api/content/{id}"), &[body]).await?,
            Page::Titled { space, title } => {
                let found: Value = self
                    .0
                    .get("rest/api/content", &[("spaceKey", space), ("title", title), body])
                    .await?;
                found["results"][0].clone()
            }
        };
        let storage =
            page["body"]["storage"]["value"].as_str().ok_or_else(|| Error::Malformed {
                origin: "Confluence".to_owned(),
                cause: "it has no page at that link. Correct the link in the ticket.".to_owned(),
            })?;
        let title = page["title"].as_str().unwrap_or_default().to_owned();
        Ok(Passage { title, body: Document::from_confluence(storage) })
    }
}

/// The web addresses in a ticket and its background, each once.
fn links(ticket: &Ticket, background: &Background) -> Vec<Url> {
    let comments = background.comments.iter().map(|comment| comment.body.to_string());
    let texts = Vec::from_iter(
        [ticket.words()].into_iter().chain(background.links.clone()).chain(comments),
    );
    let words = texts
        .iter()
        .flat_map(|text| text.split(|c: char| c.is_whitespace() || "()<>[]|`\"".contains(c)));
    let urls = words.filter_map(|word| Url::parse(word.trim_end_matches(['.', ',', ';'])).ok());
    let mut seen = HashSet::new();
    urls.filter(|url| url.scheme().starts_with("http") && seen.insert(url.clone())).collect()
}

fn name_unread(links: &[Url], why: &str, background: &mut Background) {
    let is_page = |url: &&Url| {
        SIGNS.iter().any(|sign| url.as_str().contains(sign))
            || url.path().contains("/spaces/") && url.path().contains("/pages/")
    };
    let named = links.iter().filter(is_page).take(MAX_PAGES).map(|url| {
        let url = text::clip(&secret::redact(url.as_str()), MAX_LINK_CHARS).into_owned();
        format!("the linked page {url} was not read: {why}")
    });
    background.gaps.extend(named);
}

/// A short link is the page's id, least byte first, in Base64 without its closing zeros.
fn unshortened(short: &str) -> Option<u64> {
    let code = format!("{:A<11}", short.replace('-', "/").replace('_', "+"));
    Some(u64::from_le_bytes(BASE64_STANDARD_NO_PAD.decode(code).ok()?.try_into().ok()?))
}
