//! Issues as tickets: `GL-12` is issue 12.

use async_trait::async_trait;
use pitcrew_agent_core::{Ticket, TicketKey};
use serde_json::Value;

use super::{FACTS, GitLab, ROW};
use crate::tracker::online_ticket;
use crate::{Background, Error, Tracker, conversation};

#[async_trait]
impl Tracker for GitLab {
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let issue: Value =
            self.api.get(&self.path(format!("issues/{}", FACTS.issue_of(key)?)), &[]).await?;
        let fields = ["title", "description", "web_url", "labels"].map(|name| &issue[name]);
        Ok(online_ticket(key, ROW.name, fields))
    }

    async fn background(&self, ticket: &Ticket) -> Background {
        conversation::background(self, FACTS.issue_of(&ticket.key)).await
    }

    async fn ask(&self, key: &TicketKey, questions: &[String]) -> Result<usize, Error> {
        conversation::ask(self, FACTS.issue_of(key)?, questions).await
    }
}
