//! Tells what a ticket is that lists no criteria: a bug report, a request, or a wish.
//!
//! A bug report needs a way to see the fault and a sign that the result is wrong. A request needs
//! an example. The stronger one half of that is, the weaker the other may be: a block of code with
//! any word for a fault is enough, while a call named in a sentence needs its result too.

use std::sync::LazyLock;

use pitcrew_agent_core::{LineKind, Ticket};
use regex::Regex;

use crate::criteria::is_placeholder;
use crate::label::Role;
use crate::outline::Entry;
use crate::words::{Words, prose, trim_ornament};

pub(crate) const FILE: &str = include_str!("../words/report.txt");

static FAULT: Words = Words::anywhere(FILE, "fault");
static FAULT_UNSPACED: Words = Words::unspaced(FILE, "fault-unspaced");
static FAULT_SECTION: Words = Words::whole(FILE, "fault-section");
static SETUP: Words = Words::anywhere(FILE, "setup-section");
static ELUSIVE: Words = Words::anywhere(FILE, "elusive");
static TRACE: Words = Words::anywhere(FILE, "trace");
static COMPLAINT: Words = Words::anywhere(FILE, "complaint");
static CONTRAST: Words = Words::anywhere(FILE, "contrast");
static RESULT: Words = Words::anywhere(FILE, "result");
static ACTION: Words = Words::anywhere(FILE, "action");
static STEP: Words = Words::leading(FILE, "step");
static DEMO: Words = Words::anywhere(FILE, "demo");
static REQUEST_TITLE: Words = Words::leading(FILE, "request-title");
static REQUEST_KIND: Words = Words::anywhere(FILE, "request-kind");
static REQUEST: Words = Words::anywhere(FILE, "request");
static NO_GOAL: Words = Words::anywhere(FILE, "no-goal");
static EXAMPLE: Words = Words::anywhere(FILE, "example");
static OUTCOME: Words = Words::anywhere(FILE, "outcome");

/// What a ticket's description amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Report {
    /// A fault, and a way to see it.
    Fault,
    /// A fault, and no way to see it.
    FaultWithoutSteps,
    /// A bug by its type or its steps, which does not say what is wrong.
    FaultWithoutResult,
    /// A request with an example.
    Request,
    /// Anything else.
    Wish,
}

/// The parts of a ticket that its writer filled in.
struct Written<'a> {
    title: &'a str,
    entries: &'a [Entry],
    /// The title, and each line that is not code, a label or a template's box.
    texts: Vec<&'a str>,
    blocks: Vec<&'a str>,
}

impl Report {
    /// `is_bug` says whether the ticket's type, labels or sections call it a bug.
    pub(crate) fn of(ticket: &Ticket, entries: &[Entry], is_bug: bool) -> Self {
        let written = Written::of(&ticket.title, entries);
        let (tags, title) = split_tags(&ticket.title);
        let mut kinds = ticket.labels.iter().chain(&ticket.kind).map(String::as_str).chain([tags]);
        let has_no_goal = NO_GOAL.is_match(&prose(title)) && !says_fault(title);
        let is_request = !is_bug
            && (kinds.any(|kind| REQUEST_KIND.is_match(kind))
                || REQUEST_TITLE.is_match(title) && !says_fault(title));
        let may_be_fault = is_bug || !is_request && (!has_no_goal || written.has_logged_trace());

        if may_be_fault && written.shows_fault(is_bug) {
            Self::Fault
        } else if is_bug && written.has_reproduction() {
            Self::FaultWithoutResult
        } else if !is_bug && written.has_example(is_request, has_no_goal) {
            Self::Request
        } else if is_bug || may_be_fault && says_fault(title) {
            Self::FaultWithoutSteps
        } else {
            Self::Wish
        }
    }
}

/// Whether the writer's own words in `text` say that something goes wrong.
pub(crate) fn says_fault(text: &str) -> bool {
    FAULT.is_match(&prose(text)) || FAULT_UNSPACED.is_match(text) || TRACE.is_match(text)
}

/// Whether `text` asks for something.
pub(crate) fn says_request(text: &str) -> bool {
    REQUEST.is_match(&prose(text))
}

impl<'a> Written<'a> {
    fn of(title: &'a str, entries: &'a [Entry]) -> Self {
        let mut written = Self { title, entries, texts: vec![title], blocks: Vec::new() };
        let mut is_in_setup = false;
        for Entry { line, role, is_label } in entries {
            match line.kind {
                _ if *is_label => is_in_setup = *role != Role::Steps && SETUP.is_match(&line.text),
                LineKind::Item { checked: Some(_), .. } => {}
                LineKind::Code(_) if is_placeholder(&line.text) => {}
                LineKind::Code(_) if is_in_setup && lists_versions(&line.text) => {}
                LineKind::Code(_) => written.blocks.push(&line.text),
                _ => written.texts.push(&line.text),
            }
        }
        written
    }

    /// Whether it gives a way to see a fault, and a sign that the result is wrong.
    fn shows_fault(&self, is_bug: bool) -> bool {
        let has_trace = self.texts.iter().chain(&self.blocks).any(|text| TRACE.is_match(text));
        let has_words = self.texts.iter().any(|text| says_fault(text));
        let has_section = self.has_section(Role::Expected) || self.has_fault_section();
        let has_result = self.says(&RESULT) && self.says(&CONTRAST);
        if self.has_reproduction() {
            let is_session = self.blocks.iter().any(|block| is_session(block));
            let title = prose(self.title);
            let is_in_title = CONTRAST.is_match(&title) || RESULT.is_match(&title);
            return has_trace
                || has_words
                || has_section
                || has_result
                || is_in_title
                || self.blocks.iter().any(|block| has_complaint(block))
                || (is_session || is_bug) && self.says(&CONTRAST)
                || is_bug && !self.blocks.is_empty();
        }
        // From here on, only sentences tell how to see it.
        if self.says(&ELUSIVE) && !has_trace {
            return false;
        }
        let has_input = self.texts.iter().any(|text| has_input(text));
        let has_code = self.texts.iter().any(|text| text.contains('`'));
        let is_told = has_words && (self.says(&CONTRAST) || self.says(&RESULT));
        has_input && (has_trace || has_result || has_words)
            || has_code && (has_trace || has_result && has_words)
            || self.says(&ACTION) && (has_trace || has_result || is_told)
            || self.texts[1..].iter().any(|text| ACTION.is_match(text) && says_fault(text))
            || self.has_section(Role::Expected) && self.has_fault_section()
    }

    /// Whether it shows a session at a prompt that ended in an exception.
    fn has_logged_trace(&self) -> bool {
        self.blocks.iter().any(|block| is_session(block) && TRACE.is_match(block))
    }

    /// Whether there is code, a list of steps, or a link to a running example.
    fn has_reproduction(&self) -> bool {
        let is_step = |entry: &&Entry| {
            matches!(entry.line.kind, LineKind::Item { ordered: true, checked: None })
                && entry.role != Role::Aside
                && STEP.is_match(&entry.line.text)
                && !is_placeholder(&entry.line.text)
        };
        !self.blocks.is_empty()
            || self.has_section(Role::Steps)
            || self.entries.iter().filter(is_step).count() >= 2
            || self.texts.iter().any(|text| DEMO.is_match(text) || is_session(text))
    }

    /// `is_request` says whether its type or title asks for something, and `has_no_goal` whether
    /// the title is that of a wish, a chore or a question.
    fn has_example(&self, is_request: bool, has_no_goal: bool) -> bool {
        let asks = is_request || self.says(&REQUEST);
        let has_outcome = self.texts.iter().any(|text| has_input_and_outcome(text));
        let has_block = !self.blocks.is_empty();
        let mut wishes = self.texts.iter().filter(|text| says_request(text)).peekable();
        let are_all_loose =
            wishes.peek().is_some() && wishes.all(|it| NO_GOAL.is_match(&prose(it)));
        if has_no_goal || are_all_loose && !is_request {
            // Its code may only be what it complains of. It needs to show what is wanted too.
            return asks && (has_outcome || self.blocks.len() >= 2 && self.says(&EXAMPLE));
        }
        has_outcome || asks && (has_block || self.texts.iter().any(|text| has_inline_example(text)))
    }

    fn says(&self, words: &Words) -> bool {
        self.texts.iter().any(|text| words.is_match(&prose(text)))
    }

    /// Whether a section of `role` is filled in. A picture counts.
    fn has_section(&self, role: Role) -> bool {
        self.entries.iter().any(|entry| entry.role == role && is_filled(entry))
    }

    fn has_fault_section(&self) -> bool {
        let is_named = |entry: &Entry| {
            let name = entry.line.text.split(':').next().unwrap_or_default();
            FAULT_SECTION.is_match(trim_ornament(name))
        };
        let is_one_line = |entry: &Entry| is_named(entry) && is_filled(entry);
        self.entries.iter().any(is_one_line)
            || self
                .entries
                .windows(2)
                .any(|it| it[0].is_label && is_named(&it[0]) && is_filled(&it[1]))
    }
}

fn is_filled(entry: &Entry) -> bool {
    !entry.is_label && (!is_placeholder(&entry.line.text) || entry.line.text.contains("://"))
}

/// The tags that open a title, as in `[cli] feat: Add a flag`, and the rest of it.
fn split_tags(title: &str) -> (&str, &str) {
    static TAGS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\[[^\]]*\]:? *|\([^)]*\):? *|[^ :]+(?: [^ :]+)?: +)*"));
    title.split_at(TAGS.find(title).map_or(0, |tags| tags.end()))
}

/// Whether `text` holds a prompt of a shell or an interpreter.
fn is_session(text: &str) -> bool {
    static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^[ \t]*(?:>>>|[$❯] |In ?\[[0-9]+\]:|[a-z]+(?:\([^ ]*\))?[^ ]{0,8}> )")
    });
    PROMPT.is_match(text)
}

/// Whether at least a third of the lines of `code` have the number of a version.
fn lists_versions(code: &str) -> bool {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]\.[0-9]"));
    code.lines().filter(|line| VERSION.is_match(line)).count() * 3 >= code.lines().count()
}

/// Whether a comment in `code` says that something is wrong, as in `f(1) // expected 2`.
fn has_complaint(code: &str) -> bool {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?://|#|<-+) .*"));
    COMMENT.find_iter(code).any(|comment| COMPLAINT.is_match(comment.as_str()))
}

/// Whether `text` holds a call with arguments, a command with arguments, or an HTTP request.
fn has_input(text: &str) -> bool {
    static INPUT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[A-Za-z0-9_]\((?:[^)s]|s[^)])|(?:GET|POST|PUT|PATCH|DELETE) /"));
    let mut code = text.split('`').skip(1).step_by(2);
    INPUT.is_match(text) || code.any(|code| code.contains([' ', '=', '*', '"']))
}

/// Whether `text` gives an input and what is to come of it, as in "`f(2)` should return 4".
fn has_input_and_outcome(text: &str) -> bool {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?: [^ ]+){0,2}:? [`"“$€£0-9]"#));
    static ARROW: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[`"] ?(?:->|=>|→) ?[`"0-9]"#));
    let outcomes = OUTCOME.find_all(text).filter(|it| VALUE.is_match(&text[it.end()..]));
    let before = outcomes.last().map(|outcome| &text[..outcome.start()]);
    ARROW.is_match(text)
        || before.is_some_and(|before| {
            let has_value = before.contains(['`', '"', '“']);
            let has_number = before.contains(|c: char| c.is_ascii_digit());
            has_value || has_input(before) || has_number && EXAMPLE.is_match(before)
        })
}

/// Whether words such as "for example" in `text` lead to code that is more than a name.
fn has_inline_example(text: &str) -> bool {
    EXAMPLE.find(text).is_some_and(|words| has_input(&text[words.end()..]))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is tested")
}
