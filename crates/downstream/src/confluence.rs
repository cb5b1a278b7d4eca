//! The Confluence pages that a ticket links to.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use futures::future::join_all;
use pitcrew_agent_core::{Document, Ticket};
use serde_json::Value;
use url::Url;

use crate::rest::Api;
use crate::service::Row;
use crate::{Account, Background, Error, Passage, Service};

pub(crate) const ROW: Row = Row {
    id: "confluence",
    name: "Confluence",
    url_variable: "CONFLUENCE_URL",
    token_variables: &["CONFLUENCE_API_TOKEN"],
    email_variable: Some("JIRA_EMAIL"),
    public_site: None,
    shares_account: Some((Service::Jira, "wiki/")),
    identity: ("rest/api/user/current", "displayName"),
    forge: None,
    tracker: None,
};

const MAX_PAGES: usize = 5;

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

    /// Adds the pages of this site that the ticket or its background links to.
    pub async fn add_pages(&self, ticket: &Ticket, background: &mut Background) {
        let comments = background.comments.iter().map(|comment| comment.body.to_string());
        let texts: Vec<_> =
            [ticket.words()].into_iter().chain(background.links.clone()).chain(comments).collect();
        let words = texts
            .iter()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "()<>[]|`\"".contains(c)));
        let mut pages = Vec::new();
        for page in words.filter_map(|word| self.page_at(word.trim_end_matches(['.', ',', ';']))) {
            if !pages.contains(&page) && pages.len() <= MAX_PAGES {
                pages.push(page);
            }
        }
        if pages.len() > MAX_PAGES {
            pages.pop();
            background.gaps.push(format!("only the first {MAX_PAGES} linked pages were read"));
        }
        for page in join_all(pages.iter().map(|page| self.read(page))).await {
            let page = background.or_gap("a linked page", page.map(Some));
            background.pages.extend(page);
        }
    }

    fn page_at(&self, link: &str) -> Option<Page> {
        let url =
            Url::parse(link).ok().filter(|url| url.origin() == self.0.account.url.origin())?;
        if let Some((_, id)) = url.query_pairs().find(|(name, _)| name == "pageId") {
            return id.parse().ok().map(Page::Id);
        }
        let decoded = |part: &str| {
            url::form_urlencoded::parse(part.as_bytes()).next().map(|(text, _)| text.into_owned())
        };
        match url.path().strip_prefix(self.0.account.url.path())?.split('/').collect::<Vec<_>>()[..]
        {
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
            Page::Id(id) if self.0.account.email.is_some() => {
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

/// A short link is the page's id, least byte first, in Base64 without its closing zeros.
fn unshortened(short: &str) -> Option<u64> {
    let code = format!("{:A<11}", short.replace('-', "/").replace('_', "+"));
    Some(u64::from_le_bytes(BASE64_STANDARD_NO_PAD.decode(code).ok()?.try_into().ok()?))
}
