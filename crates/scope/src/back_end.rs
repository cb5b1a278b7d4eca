//! Keeps the front end out of the likely files of a ticket that is about the back end.
//!
//! A front end repeats the words of its server, in a generated client and in a form for each record.
//! So it ranks high for tickets that will not touch it, and would take half of the plan's room.

use std::sync::LazyLock;

use foldhash::HashMap;
use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::front_end::{self, FrontEnd};
use pitcrew_ecosystems::regex;
use regex::Regex;

use crate::{Found, Hit, Scope};

/// What is left of a front-end file's score, as a share of the best score of the back end. It is too
/// little for a likely file.
const FRONT_END_SHARE: f32 = 0.5;

static BACK_END: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"\b(?:(?:GET|POST|PUT|PATCH|DELETE) `?/|(?i-u:back[- ]?end|server|api|endpoints?|database|migrations?|sql|webhooks?|cron)\b)",
    )
});
static FRONT_END: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i-u)\b(?:front[- ]?end|full[- ]?stack|ui|ux|browser|screens?|buttons?|forms?|dialogs?|modals?|menus?|sidebar|dashboard|components?|css|click\w*|displayed|displays|(?:the|an?) (?:\w+ ){0,2}page)\b",
    )
});
/// Words that name the front end only to leave it out.
static LEFT_OUT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i-u)\b(?:no|not|without)\b[ -,/-~]{0,30}?\b(?:front[- ]?end|ui)\b|\b(?:front[- ]?end|ui)\b[ -,/-~]{0,40}\b(?:unchanged|out of scope|(?:another|separate|later) ticket)",
    )
});

/// Moves the front end down in `found`, if the ticket with this `text` and these `labels` is about
/// the back end alone. A file that the ticket names stays where it is.
pub(crate) fn prefer(scope: &Scope<'_>, text: &str, labels: &[String], found: &mut Found) {
    let mut packages = Packages { scope, known: HashMap::default() };
    let is_front = Vec::from_iter(found.files.iter().map(|it| packages.is_front_end(&it.path)));
    let of_side =
        |side: bool| found.files.iter().zip(&is_front).filter(move |(_, is)| **is == side);
    let Some((best, _)) = of_side(false).next().filter(|_| is_front.contains(&true)) else {
        return;
    };
    if of_side(true).any(|(hit, _)| hit.is_named) {
        return;
    }
    let leads_in_server_language = !is_front[0] && !front_end::could_run_in_browser(&best.path);
    let has_back_end_file = leads_in_server_language || of_side(false).any(|(hit, _)| hit.is_named);
    if !is_about_back_end(text, labels, has_back_end_file) {
        return;
    }

    let factor = FRONT_END_SHARE * best.score / found.files[0].score;
    for (hit, _) in found.files.iter_mut().zip(is_front).filter(|(_, is_front)| *is_front) {
        hit.score *= factor;
    }
    let by_rank = |a: &Hit, b: &Hit| b.is_named.cmp(&a.is_named).then(b.score.total_cmp(&a.score));
    found.files.sort_by(by_rank);
    found.tests.retain(|test| !packages.is_front_end(&test.path));
}

/// Labels decide, since a person has set them. Otherwise any word for a screen keeps the front end.
fn is_about_back_end(text: &str, labels: &[String], has_back_end_file: bool) -> bool {
    let has_label = |words: &Regex| labels.iter().any(|label| words.is_match(label));
    if has_label(&FRONT_END) || has_label(&BACK_END) {
        return !has_label(&FRONT_END);
    }
    !FRONT_END.is_match(&LEFT_OUT.replace_all(text, ""))
        && (has_back_end_file || BACK_END.is_match(text))
}

/// The packages of a project, each of which is read once.
struct Packages<'a> {
    scope: &'a Scope<'a>,
    known: HashMap<RepoPath, FrontEnd>,
}

impl Packages<'_> {
    fn is_front_end(&mut self, file: &RepoPath) -> bool {
        if !front_end::could_run_in_browser(file) {
            return false;
        }
        let folders = std::path::Path::new(file.as_str()).ancestors().skip(1);
        let mut manifests = folders.filter_map(|it| RepoPath::new(it.join(front_end::MANIFEST)));
        let nearest = manifests.find(|it| self.scope.files.binary_search(it).is_ok());
        let read = |it: &RepoPath| FrontEnd::of_package(&self.scope.read(it).unwrap_or_default());
        nearest.is_some_and(|it| self.known.entry(it).or_insert_with_key(read).holds(file))
    }
}
