//! What Jira and Confluence have in common on Atlassian's Cloud.
//!
//! A token with scopes does not work at the site's own address. It works only at the gateway, as in
//! `https://api.atlassian.com/ex/jira/CLOUD_ID`, which serves the API and no pages.

use url::Url;

use crate::Account;

impl Account {
    pub(crate) fn is_at_gateway(&self) -> bool {
        ["/ex/jira/", "/ex/confluence/"].iter().any(|it| self.url.path().starts_with(it))
    }

    pub(crate) fn is_cloud(&self) -> bool {
        self.email.is_some() || self.is_at_gateway()
    }
}

/// Where Confluence is on the site of a `jira` account. Only on Cloud does one site have both.
pub(crate) fn confluence_of(jira: &Account) -> Option<Url> {
    let mut url = jira.join("wiki/");
    url.set_path(&url.path().replacen("/ex/jira/", "/ex/confluence/", 1));
    jira.is_cloud().then_some(url)
}

pub(crate) fn advice(account: &Account, status: u16) -> Option<&'static str> {
    Some(match status {
        401 | 403 if account.is_at_gateway() => {
            "Check the token and the cloud id. The token needs the scopes read:jira-work, read:jira-user \
             and write:jira-work for Jira, and read:page:confluence for Confluence."
        }
        401 => {
            "Set a valid JIRA_API_TOKEN: with JIRA_EMAIL on Cloud, and without it on Data Center. For a token \
             with scopes, set JIRA_URL to https://api.atlassian.com/ex/jira/CLOUD_ID. Your site shows that id \
             at /_edge/tenant_info."
        }
        // The site takes a token that it does not accept for no token, and then hides the ticket.
        404 if account.is_cloud() && !account.is_at_gateway() => {
            "Check the name and JIRA_URL, and that the token may see it. `pitcrew doctor` tests the token."
        }
        _ => return None,
    })
}
