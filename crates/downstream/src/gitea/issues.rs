//! Issues as tickets: `GT-12` is issue 12.

use async_trait::async_trait;
use pitcrew_agent_core::{Ticket, TicketKey};

use super::{FACTS, Gitea, ROW};
use crate::tracker::ticket_of_issue;
use crate::{Background, Error, Tracker, conversation};

#[async_trait]
impl Tracker for Gitea {
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let path = self.path(format!("issues/{}", FACTS.issue_of(key)?));
        ticket_of_issue(key, ROW.name, &self.api.get(&path, &[]).await?)
    }

    async fn background(&self, ticket: &Ticket) -> Background {
        conversation::background(self, FACTS.issue_of(&ticket.key)).await
    }

    async fn ask(&self, key: &TicketKey, questions: &[String]) -> Result<usize, Error> {
        conversation::ask(self, FACTS.issue_of(key)?, questions).await
    }
}
