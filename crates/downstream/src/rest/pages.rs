//! Lists that come in pages, which `Link` headers chain.

use reqwest::header::{HeaderMap, LINK};
use serde::de::DeserializeOwned;
use url::Url;

use super::{Api, JSON, Query, Request};
use crate::Error;

const MAX_ITEMS: usize = 5000;
const MAX_SEARCHED_ITEMS: usize = 1000;

impl Api {
    /// Every page of a list.
    pub(crate) async fn pages<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query<'_>,
    ) -> Result<Vec<T>, Error> {
        let (first, size) = self.first_page(path, query);
        let mut next = Some(first);
        let mut pages = Vec::new();
        while let Some(url) = next {
            if pages.len() * size >= MAX_ITEMS {
                return Err(self.unusable(
                    &Request::get(url, JSON),
                    &format!("the list has over {} pages", pages.len()),
                ));
            }
            let page;
            (page, next) = self.page(url).await?;
            pages.push(page);
        }
        Ok(pages)
    }

    /// The items of all those pages.
    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query<'_>,
    ) -> Result<Vec<T>, Error> {
        Ok(self.pages::<Vec<T>>(path, query).await?.into_iter().flatten().collect())
    }

    /// The first item that is wanted, if it is among the first thousand. No later page is read.
    pub(crate) async fn find<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query<'_>,
        is_wanted: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, Error> {
        let (mut url, size) = self.first_page(path, query);
        for _ in 0..MAX_SEARCHED_ITEMS / size {
            let (items, next) = self.page::<Vec<T>>(url).await?;
            match (items.into_iter().find(&is_wanted), next) {
                (None, Some(next)) => url = next,
                (found, _) => return Ok(found),
            }
        }
        Ok(None)
    }

    /// The address of a list's first page, and how many items a page has.
    fn first_page(&self, path: &str, query: Query<'_>) -> (Url, usize) {
        let (name, size) = self.account.service.row().page_size;
        (self.url(path, &[query, &[(name, &size.to_string())]].concat()), size)
    }

    /// One page, and the address of the next.
    async fn page<T: DeserializeOwned>(&self, url: Url) -> Result<(T, Option<Url>), Error> {
        let request = Request::get(url, JSON);
        let reply = self.send(&request).await?;
        let next = next_page(&reply.headers);
        if next.as_ref().is_some_and(|next| next.origin() != request.url.origin()) {
            return Err(self.unusable(&request, "its next page is at another origin"));
        }
        Ok((self.parse(&request, &reply)?, next))
    }
}

fn next_page(headers: &HeaderMap) -> Option<Url> {
    let next =
        headers.get(LINK)?.to_str().ok()?.split('<').find(|link| link.contains(r#"rel="next""#))?;
    next.split_once('>')?.0.parse().ok()
}
