//! Issues as tickets: `GH-12` is issue 12.

use async_trait::async_trait;
use pitcrew_agent_core::{Document, Ticket, TicketKey, markdown};
use serde_json::{Value, json};

use super::comments::marked;
use super::{FACTS, GitHub};
use crate::rest::retry_if_answer_lost;
use crate::tracker::unasked;
use crate::{Background, Error, Passage, Tracker};

const QUESTIONS: &str = "questions";

#[async_trait]
impl Tracker for GitHub {
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let issue: Value = self.api.get(&self.path(issue_path(key)?), &[]).await?;
        if issue["pull_request"].is_object() {
            let cause = "it is a pull request. Give its number as `pr` to the reviewer.".to_owned();
            return Err(Error::Malformed { origin: key.to_string(), cause });
        }
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let body = Document::from_markdown(issue["body"].as_str().unwrap_or_default());
        let mut ticket =
            Ticket::new(key.clone(), issue["title"].as_str().unwrap_or_default(), body);
        let labels = issue["labels"].as_array().into_iter().flatten();
        ticket.labels = labels.filter_map(|label| text(label).or(text(&label["name"]))).collect();
        ticket.kind = text(&issue["type"]["name"]);
        ticket.origin = "GitHub".to_owned();
        ticket.url = text(&issue["html_url"]);
        ticket.is_online = true;
        Ok(ticket)
    }

    async fn background(&self, ticket: &Ticket) -> Background {
        let comments =
            async { self.comments(format!("{}/comments", issue_path(&ticket.key)?)).await }.await;
        let mut background = Background::default();
        let comments = background.or_gap("the issue's comments", comments);
        // Anyone at all can comment on a public issue.
        let trusted =
            comments.iter().rev().filter(|it| it.marker().is_none() && it.is_by_insider());
        background.comments = trusted
            .map(|it| Passage {
                title: it.author().to_owned(),
                body: Document::from_markdown(it.text()),
            })
            .collect();
        background
    }

    async fn ask(&self, key: &TicketKey, questions: &[String]) -> Result<usize, Error> {
        retry_if_answer_lost(|| self.add_questions(key, questions)).await
    }
}

impl GitHub {
    async fn add_questions(&self, key: &TicketKey, questions: &[String]) -> Result<usize, Error> {
        let list = format!("{}/comments", issue_path(key)?);
        let (me, comments) = tokio::try_join!(self.me(), self.comments(list.clone()))?;
        let ours = comments
            .iter()
            .filter(|it| it.marker() == Some(QUESTIONS) && it.is_by_team(me.as_deref()));
        let new = unasked(questions, ours.map(|comment| comment.text().to_owned()));
        if !new.is_empty() {
            let items: String = new
                .iter()
                .zip(1..)
                .map(|(it, n)| format!("\n{n}. {}", markdown::inert(it)))
                .collect();
            let body = marked(
                QUESTIONS,
                &format!("Questions from pitcrew, before work on this issue can start:\n{items}"),
            );
            self.api.post::<Value>(&self.path(list), &json!({"body": body})).await?;
        }
        Ok(new.len())
    }
}

fn issue_path(key: &TicketKey) -> Result<String, Error> {
    let number = FACTS.issue_number(key).ok_or_else(|| Error::not_found(key.clone()))?;
    Ok(format!("issues/{number}"))
}
