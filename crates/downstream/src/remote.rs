//! Which repository on a forge a git remote is.

use url::Url;

use crate::{Account, Error, ServiceAccess};

/// The repositories that a project has on one forge, each by its path there, such as `acme/shop`.
#[derive(Clone)]
pub(crate) struct Repositories {
    /// The one with the issues and the pull requests.
    pub(crate) project: String,
    /// The one that branches are pushed to, which may be a fork.
    pub(crate) pushed: String,
}

impl Repositories {
    /// The project is the one that `variable` names, or else the git remote if that is on the site of
    /// `account`.
    pub(crate) fn on(
        account: &Account,
        variable: &str,
        access: &ServiceAccess<'_>,
    ) -> Result<Option<Self>, Error> {
        let on_site =
            |remote: Option<String>| access.find_in(remote?, |it| path_on(&account.url, it));
        let named = access.accounts.variable(variable).map(|name| {
            plain_path(name).ok_or_else(|| Error::Setting {
                setting: variable.to_owned(),
                fault: "is no repository's name. Write it like owner/name.".to_owned(),
            })
        });
        let remote = on_site(access.remote_url());
        let Some(project) = named.transpose()?.or(remote.clone()) else { return Ok(None) };
        // A project that is named by its number cannot be told from its remote.
        let remote = remote.filter(|_| project.contains('/'));
        let pushed = on_site(access.fork_url()).or(remote).unwrap_or_else(|| project.clone());
        Ok(Some(Self { project, pushed }))
    }

    /// How GitHub and Gitea are told where `branch` is.
    pub(crate) fn head_of(&self, branch: &str) -> String {
        if self.has_fork() { format!("{}:{branch}", self.pusher()) } else { branch.to_owned() }
    }

    /// The owner of the repository that branches are pushed to.
    pub(crate) fn pusher(&self) -> &str {
        self.pushed.split('/').next().unwrap_or_default()
    }

    pub(crate) fn has_fork(&self) -> bool {
        !self.project.eq_ignore_ascii_case(&self.pushed)
    }
}

/// The path of the repository at the git address `remote`, if that is on `site`. SSH often has a
/// subdomain and a port of its own.
pub(crate) fn path_on(site: &Url, remote: &str) -> Option<String> {
    let remote = gix_url::parse(remote).ok()?;
    let host = remote.host()?.to_lowercase();
    let path = remote.path.to_string();
    let own_host = site.host_str()?;
    if remote.scheme == gix_url::Scheme::Ssh {
        let is_own = host == own_host || host.ends_with(&format!(".{own_host}"));
        return plain_path(&path).filter(|_| is_own);
    }
    let is_own =
        host == own_host && remote.port.is_none_or(|it| Some(it) == site.port_or_known_default());
    plain_path(path.strip_prefix(site.path())?).filter(|_| is_own)
}

/// `text` as the path of a repository, if it can stand in an address.
pub(crate) fn plain_path(text: &str) -> Option<String> {
    let is_word = |word: &str| {
        !word.trim_matches('.').is_empty()
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let path = text.trim_matches('/').trim_end_matches(".git");
    path.split('/').all(is_word).then(|| path.to_owned())
}

/// `remote` with the real host in place of its own, if it is reached by SSH and `resolve` knows one.
pub(crate) fn without_alias(
    remote: &str,
    resolve: &dyn Fn(&str) -> Option<String>,
) -> Option<String> {
    let remote = gix_url::parse(remote).ok().filter(|it| it.scheme == gix_url::Scheme::Ssh)?;
    Some(format!(
        "ssh://{}/{}",
        resolve(remote.host()?)?,
        remote.path.to_string().trim_start_matches('/')
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_counts_only_on_the_accounts_own_site() {
        let site = Url::parse("https://example.com/git/").unwrap();
        for (remote, path) in [
            ("https://me@example.com/git/acme/web/shop.git", Some("acme/web/shop")),
            ("git@example.com:acme/shop.git", Some("acme/shop")),
            ("ssh://git@ssh.example.com:2222/acme/shop", Some("acme/shop")),
            ("https://example.com:8443/git/acme/shop", None),
            ("https://example.com/other/acme/shop", None),
            ("git@notexample.com:acme/shop", None),
            ("git@example.com:acme/../admin", None),
        ] {
            assert_eq!(path_on(&site, remote).as_deref(), path, "{remote}");
        }
    }
}
