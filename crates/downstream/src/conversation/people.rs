//! Whose words and labels count. Anyone at all can comment in a public repository.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};

use super::{Author, Comment, Conversations};
use crate::Error;
use crate::forge::Label;

const LOOK_UPS_AT_ONCE: usize = 16;

/// Somebody has set or removed a label.
pub(crate) struct LabelEvent {
    pub(crate) name: String,
    pub(crate) by: Author,
    pub(crate) is_added: bool,
}

/// The labels that are left after `events`, which come oldest first. A label can waive a finding, and
/// some who may set one may not push. An app never counts, since others can often steer it.
pub(crate) async fn labels(
    forge: &impl Conversations,
    events: Vec<LabelEvent>,
) -> Result<Vec<Label>, Error> {
    let mut last = BTreeMap::from_iter(events.iter().map(|event| (&event.name, event)));
    last.retain(|_, event| event.is_added);
    let mut may_push = BTreeMap::new();
    for by in BTreeSet::from_iter(last.values().map(|event| &event.by)) {
        let answer = if by.is_bot { Ok(false) } else { forge.may_push(by).await };
        may_push.insert(
            by,
            answer.or_else(|it| if it.status() == Some(404) { Ok(false) } else { Err(it) })?,
        );
    }
    Ok(last.values().map(|it| Label::new(&it.name, &it.by.name, may_push[&it.by])).collect())
}

/// Those of `authors` who may push. If the token cannot read permissions, pitcrew trusts members and
/// collaborators.
pub(super) async fn writers(
    forge: &impl Conversations,
    authors: BTreeSet<Author>,
) -> Result<BTreeSet<Author>, Error> {
    let look_ups = authors.into_iter().map(|author| async move {
        let may_push = match forge.may_push(&author).await {
            Err(error) if matches!(error.status(), Some(403 | 404)) => author.is_member,
            answer => answer?,
        };
        Ok::<_, Error>(may_push.then_some(author))
    });
    let writers: Vec<_> =
        stream::iter(look_ups).buffer_unordered(LOOK_UPS_AT_ONCE).try_collect().await?;
    Ok(writers.into_iter().flatten().collect())
}

/// Those of `comments` that are by `me`, an app, a member or anyone who may push. To an app's token,
/// a member who keeps that private looks like any contributor, and so is looked up.
pub(super) async fn by_team(
    forge: &impl Conversations,
    me: Option<&str>,
    mut comments: Vec<Comment>,
) -> Result<Vec<Comment>, Error> {
    let is_known = |it: &Author| it.is_bot || it.is_member || me == Some(&it.name);
    let others = comments.iter().map(|it| it.author.clone()).filter(|it| !is_known(it)).collect();
    let writers = writers(forge, others).await?;
    comments.retain(|it| is_known(&it.author) || writers.contains(&it.author));
    Ok(comments)
}
