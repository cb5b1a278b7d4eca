//! What reviewers still want, and which of our remarks are new. What reviewers want ends up in a
//! coder's plan, so only comments by people who may push count.

use std::collections::BTreeMap;

use super::people::{by_team, writers};
use super::{Comment, Conversations, marked};
use crate::Error;
use crate::forge::{Discussion, Remark, Thread};

/// The body of a review that holds remarks.
pub(crate) const FINDINGS: &str =
    "<!-- pitcrew:findings -->\nNew findings on added lines. The summary comment lists them all.";
const REMARK: &str = "finding ";
/// More at once are not read, and count against the forge's limit on writes.
const MAX_REMARKS: usize = 50;

/// A thread with all its comments, whoever wrote them.
#[derive(Default)]
pub(crate) struct ReviewThread {
    pub(crate) path: Option<String>,
    pub(crate) line: Option<usize>,
    /// The diff up to that line, if the forge gives it.
    pub(crate) hunk: String,
    pub(crate) is_resolved: bool,
    pub(crate) comments: Vec<Comment>,
}

pub(crate) async fn discussion(
    forge: &impl Conversations,
    threads: Vec<ReviewThread>,
    gaps: Vec<String>,
) -> Result<Discussion, Error> {
    let (closed, open): (Vec<_>, Vec<_>) = threads.into_iter().partition(|it| it.is_resolved);
    let by_people = open.iter().flat_map(|it| &it.comments).filter(|it| it.is_by_person());
    let authors = by_people.map(|it| it.author.clone()).collect();
    let firsts = closed.into_iter().filter_map(|it| it.comments.into_iter().next());
    let remarks = firsts.filter(|it| remark_id(it).is_some()).collect();
    let (writers, remarks) =
        tokio::try_join!(writers(forge, authors), by_team(forge, None, remarks))?;

    let trusted = |ReviewThread { path, line, hunk, comments, .. }| {
        let trusted =
            comments.iter().filter(|it| it.is_by_person() && writers.contains(&it.author));
        let comments =
            Vec::from_iter(trusted.map(|it| format!("{}: {}", it.author.name, it.text.trim())));
        let code = hunk.lines().next_back().and_then(|line| line.get(1..));
        let code = code.map(|it| it.trim().to_owned());
        (!comments.is_empty()).then_some(Thread { path, line, code, comments })
    };
    Ok(Discussion {
        open: open.into_iter().filter_map(trusted).collect(),
        resolved: remarks.iter().filter_map(remark_id).map(str::to_owned).collect(),
        gaps,
    })
}

/// A thread for each review that asks for changes and is still its author's last word. Each of
/// `verdicts` says whether it asks for changes, and they come oldest first.
pub(crate) fn change_requests(
    verdicts: impl Iterator<Item = (Comment, bool)>,
) -> Vec<ReviewThread> {
    let last = BTreeMap::from_iter(verdicts.map(|it| (it.0.author.name.clone(), it)));
    let requests = last.into_values().filter(|(it, asks)| *asks && !it.text.trim().is_empty());
    requests.map(|(it, _)| ReviewThread { comments: vec![it], ..ReviewThread::default() }).collect()
}

/// Those of `remarks` that are not among the `earlier` comments on lines, each with its marker.
pub(crate) async fn new_remarks(
    forge: &impl Conversations,
    remarks: &[Remark],
    earlier: impl Future<Output = Result<Vec<Comment>, Error>>,
) -> Result<Vec<Remark>, Error> {
    let (me, mut earlier) = tokio::try_join!(forge.me(), earlier)?;
    earlier.retain(|it| remark_id(it).is_some());
    let earlier = by_team(forge, me.as_deref(), earlier).await?;
    let is_new = |it: &&Remark| earlier.iter().all(|old| remark_id(old) != Some(&it.id));
    let with_marker = |it: &Remark| Remark {
        text: marked(&format!("{REMARK}{}", it.id), &it.text),
        ..it.clone()
    };
    Ok(remarks.iter().take(MAX_REMARKS).filter(is_new).map(with_marker).collect())
}

fn remark_id(comment: &Comment) -> Option<&str> {
    comment.marker()?.strip_prefix(REMARK)
}
