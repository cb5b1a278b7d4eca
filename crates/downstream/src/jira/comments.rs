//! Reading a ticket's comments, and adding the BA's questions in Jira's two markups.

use pitcrew_agent_core::{TicketKey, text};
use serde::Deserialize;
use serde_json::{Value, json};

use super::issue::rich_text;
use super::{Jira, Transport};
use crate::tracker::unasked;
use crate::{Error, Passage};

/// Jira has no hidden comments, so our own are known by their first line.
const OPENING: &str = "Questions from pitcrew, before work on this ticket can start:";
const MAX_COMMENTS: usize = 5000;
/// Jira takes 32,767 characters, markup included.
const MAX_QUESTIONS_BYTES: usize = 14_000;

#[derive(Deserialize)]
struct Page {
    comments: Vec<Comment>,
    #[serde(default)]
    total: usize,
}

#[derive(Deserialize)]
pub(super) struct Comment {
    #[serde(default)]
    author: Value,
    #[serde(default)]
    body: Value,
}

impl Comment {
    pub(super) fn is_ours(&self) -> bool {
        self.words().trim_start().starts_with(OPENING)
    }

    pub(super) fn into_passage(self) -> Passage {
        let title = self.author["displayName"].as_str().unwrap_or("Someone").to_owned();
        Passage { title, body: rich_text(&self.body) }
    }

    /// Its text as it was written, with no markup read into it.
    fn words(&self) -> String {
        fn of(node: &Value) -> String {
            let own = node.as_str().or(node["text"].as_str()).unwrap_or_default().to_owned();
            node["content"]
                .as_array()
                .into_iter()
                .flatten()
                .fold(own, |text, child| text + &of(child))
        }
        of(&self.body)
    }
}

impl Jira {
    /// The oldest first.
    pub(super) async fn comments(&self, key: &TicketKey) -> Result<Vec<Comment>, Error> {
        // The server cuts a long reply in the middle.
        let size = if matches!(self.0, Transport::Passthrough(_)) { "5" } else { "100" };
        let path = format!("issue/{key}/comment");
        let mut comments = Vec::new();
        loop {
            let start = comments.len().to_string();
            let page: Page = self.get(&path, &[("startAt", &start), ("maxResults", size)]).await?;
            let is_empty = page.comments.is_empty();
            comments.extend(page.comments);
            if is_empty || comments.len() >= page.total.min(MAX_COMMENTS) {
                return Ok(comments);
            }
        }
    }

    pub(super) async fn add_questions(
        &self,
        key: &TicketKey,
        questions: &[String],
    ) -> Result<usize, Error> {
        let earlier = self.comments(key).await?;
        let mut new =
            unasked(questions, earlier.iter().filter(|it| it.is_ours()).map(Comment::words));
        let mut bytes = 0;
        new.retain(|question| {
            bytes += question.len() + 100;
            bytes <= MAX_QUESTIONS_BYTES
        });
        if !new.is_empty() {
            let body = if self.is_cloud() { document(&new) } else { wiki(&new).into() };
            // On a service desk, the customer would see a comment without this. Elsewhere it does nothing.
            let internal = json!([{"key": "sd.public.comment", "value": {"internal": true}}]);
            let comment = json!({"body": body, "properties": internal});
            self.post(&format!("issue/{key}/comment"), &comment).await?;
        }
        Ok(new.len())
    }
}

/// A text node is never read as a mention or as markup.
fn document(questions: &[&str]) -> Value {
    let paragraph = |words: &str| json!({"type": "paragraph", "content": [{"type": "text", "text": text::one_line(words)}]});
    let items = questions.iter().map(|it| json!({"type": "listItem", "content": [paragraph(it)]}));
    let list = json!({"type": "orderedList", "content": Vec::from_iter(items)});
    json!({"type": "doc", "version": 1, "content": [paragraph(OPENING), list]})
}

fn wiki(questions: &[&str]) -> String {
    let escape = |c: char| match c {
        // Two of them are a line break, and nothing escapes one.
        '\\' => "\u{FF3C}".to_owned(),
        '[' | ']' | '{' | '}' | '*' | '_' | '+' | '-' | '^' | '~' | '!' | '|' | '#' | '@' => {
            format!("\\{c}")
        }
        _ => c.to_string(),
    };
    let item = |question: &&str| {
        format!("\n# {}", String::from_iter(text::one_line(question).chars().map(escape)))
    };
    format!("{OPENING}\n{}", String::from_iter(questions.iter().map(item)))
}
