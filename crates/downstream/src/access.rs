//! What a forge or a tracker is given to connect with.

use pitcrew_agent_core::TicketKey;

use crate::pool::Servers;
use crate::remote::without_alias;
use crate::{Accounts, Error, Tracker, trackers};

/// Gives the address of a git remote. It is a function because asking git takes time.
type RemoteUrl<'a> = &'a dyn Fn() -> Option<String>;

/// The user's accounts and MCP servers, and the project's git remotes.
pub struct ServiceAccess<'a> {
    pub(crate) accounts: &'a Accounts,
    pub(crate) servers: &'a Servers,
    remote: RemoteUrl<'a>,
    fork: Option<RemoteUrl<'a>>,
    real_host: &'a dyn Fn(&str) -> Option<String>,
}

impl<'a> ServiceAccess<'a> {
    /// `remote` gives the address of the project's git remote.
    pub fn new(accounts: &'a Accounts, servers: &'a Servers, remote: RemoteUrl<'a>) -> Self {
        Self { accounts, servers, remote, fork: None, real_host: &|_| None }
    }

    /// The same, for a user whose branches are pushed to the remote that `fork` gives.
    #[must_use]
    pub fn with_fork(self, fork: RemoteUrl<'a>) -> Self {
        Self { fork: Some(fork), ..self }
    }

    /// The same, for a user whose SSH config has aliases. `real_host` gives the host behind one.
    #[must_use]
    pub fn with_ssh_aliases(self, real_host: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { real_host, ..self }
    }

    /// What `find` makes of the git address `remote`, or else of that address without its SSH alias.
    pub(crate) fn find_in<T>(&self, remote: String, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        find(&remote).or_else(|| find(&without_alias(&remote, self.real_host)?))
    }

    /// The user's accounts and environment variables.
    pub fn accounts(&self) -> &Accounts {
        self.accounts
    }

    /// The address of the project's git remote.
    pub fn remote_url(&self) -> Option<String> {
        (self.remote)()
    }

    /// The address of the user's fork, if branches are pushed to one.
    pub fn fork_url(&self) -> Option<String> {
        self.fork?()
    }

    /// The built-in online tracker that `key` would be in.
    pub fn tracker(&self, key: &TicketKey) -> Result<Option<Box<dyn Tracker>>, Error> {
        let mut candidates = trackers().filter(|tracker| tracker.may_have(key));
        candidates.find_map(|tracker| tracker.connect(self).transpose()).transpose()
    }
}
