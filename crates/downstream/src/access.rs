//! What a forge or a tracker is given to connect with.

use pitcrew_agent_core::TicketKey;

use crate::pool::Servers;
use crate::{Accounts, Error, Tracker, trackers};

/// Gives the address of a git remote. It is a function because asking git takes time.
type RemoteUrl<'a> = &'a dyn Fn() -> Option<String>;

/// The user's accounts and MCP servers, and the project's git remotes.
pub struct ServiceAccess<'a> {
    pub(crate) accounts: &'a Accounts,
    pub(crate) servers: &'a Servers,
    remote: RemoteUrl<'a>,
    fork: Option<RemoteUrl<'a>>,
}

impl<'a> ServiceAccess<'a> {
    /// `remote` gives the address of the project's git remote.
    pub fn new(accounts: &'a Accounts, servers: &'a Servers, remote: RemoteUrl<'a>) -> Self {
        Self { accounts, servers, remote, fork: None }
    }

    /// The same, for a user whose branches are pushed to the remote that `fork` gives.
    #[must_use]
    pub fn with_fork(self, fork: RemoteUrl<'a>) -> Self {
        Self { fork: Some(fork), ..self }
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
