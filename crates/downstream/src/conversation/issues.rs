//! What the team has said on an issue, and the BA's questions there.

use pitcrew_agent_core::Document;

use super::people::by_team;
use super::{Comment, Conversations, Topic, marked};
use crate::rest::retry_if_answer_lost;
use crate::tracker::{questions_as_markdown, unasked};
use crate::{Background, Error, Passage};

const QUESTIONS: &str = "questions";
/// A plan has no room for more, and each author may cost a request.
const MAX_COMMENTS: usize = 100;

pub(crate) async fn background(
    forge: &impl Conversations,
    issue: Result<u64, Error>,
) -> Background {
    let comments = async {
        let all = forge.comments(Topic::Issue(issue?)).await?.into_iter().rev();
        by_team(forge, None, all.filter(Comment::is_by_person).take(MAX_COMMENTS).collect()).await
    };
    let mut background = Background::default();
    let comments = background.or_gap("the issue's comments", comments.await);
    let passage = |it: Comment| Passage::new(it.author.name, Document::from_markdown(&it.text));
    background.comments = comments.into_iter().map(passage).collect();
    background
}

/// Posts those of `questions` that the issue does not have yet, and says how many those were.
pub(crate) async fn ask(
    forge: &impl Conversations,
    issue: u64,
    questions: &[String],
) -> Result<usize, Error> {
    retry_if_answer_lost(|| async {
        let (me, mut comments) = tokio::try_join!(forge.me(), forge.comments(Topic::Issue(issue)))?;
        comments.retain(|it| it.marker() == Some(QUESTIONS));
        let ours = by_team(forge, me.as_deref(), comments).await?;
        let new = unasked(questions, ours.into_iter().map(|comment| comment.text));
        if !new.is_empty() {
            let text = marked(QUESTIONS, &questions_as_markdown(&new));
            forge.write(Topic::Issue(issue), None, &text).await?;
        }
        Ok(new.len())
    })
    .await
}
