//! What a credential looks like.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

/// What stands in the place of a credential.
pub const MARK: &str = "[redacted]";

/// Far more than the longest key has.
const MAX_KEY_LINES: usize = 1000;

/// Credentials that give themselves away by their form.
const FORMS: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\z)",
    r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    r"\b(?:gh[pousr]_|github_pat_|npm_|hf_|sq[apu]_|lin_api_|whsec_|dop_v1_|shpat_)[A-Za-z0-9]{16}[A-Za-z0-9_]*",
    r"\b(?:glpat-|xox[abeprs]-|xapp-|sk-|[sr]k_(?:live|test)_|AIza|ATATT|pypi-AgE|ya29\.)[A-Za-z0-9_=-]{16,}",
    r"\bSG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
    r"\beyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    r"hooks\.slack\.com/services/[A-Za-z0-9/]{16,}",
];

/// Places where a credential stands. Group 1 is what stays, and group 2 the candidate.
const PLACES: &[&str] =
    &[r"(\b[a-zA-Z][a-zA-Z0-9+.-]*://[^\s/:@]*:)([^\s/]+)@", r"(\bhttps?://)([A-Za-z0-9_-]{20,})@"];

/// Places where a credential or an ordinary word may stand, as in `token: string`.
const DOUBTFUL_PLACES: &[&str] = &[
    r"(\b(?i-u:bearer|basic) +)([A-Za-z0-9._~+/-]{12,}=*)",
    r#"((?i-u:passw(?:or)?d|pwd|secret|token|credentials?|(?:api|access|secret|private)[_-]?key)["']? *(?:=|:| is ) *["']?)([^\s"'`,;&()<>{}\[\]]{6,})"#,
    r"(--(?:password|token|secret|api-key) +)([^\s-]\S{5,})",
];

/// Each of the doubtful places has one of these words, so a text without any is not searched.
const DOUBTFUL_SIGNS: &[&str] =
    &["bearer", "basic", "passw", "pwd", "secret", "token", "credential", "key"];

/// The words that the forms start with. A text without any is not searched, because compiling the
/// patterns takes longer than most calls do.
const FORM_SIGNS: &[&str] = &[
    "PRIVATE KEY",
    "AKIA",
    "ASIA",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "npm_",
    "hf_",
    "sqa_",
    "sqp_",
    "squ_",
    "lin_api_",
    "whsec_",
    "dop_v1_",
    "shpat_",
    "glpat-",
    "xox",
    "xapp-",
    "sk-",
    "k_live_",
    "k_test_",
    "AIza",
    "ATATT",
    "pypi-AgE",
    "ya29.",
    "SG.",
    "eyJ",
    "hooks.slack",
];

static FORM: LazyLock<Regex> = LazyLock::new(|| any_of(FORMS));

/// A credential that pitcrew holds. It cannot be displayed, and its debug form hides it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    /// A shorter value is not scrubbed. It is too weak to be a credential, and may be any word of a
    /// text.
    const LEAST_SCRUBBED_BYTES: usize = 8;

    /// Wraps `value`.
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    /// The value, for the one place that it is meant for.
    pub fn expose(&self) -> &str {
        self.0.trim()
    }

    /// `text` with this credential replaced by `[redacted]`.
    pub fn scrub(&self, text: String) -> String {
        let value = self.expose();
        if value.len() >= Self::LEAST_SCRUBBED_BYTES && text.contains(value) {
            text.replace(value, MARK)
        } else {
            text
        }
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(MARK)
    }
}

/// The keys and tokens in `text` that are known by their form.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let found = FORM_SIGNS.iter().any(|sign| text.contains(sign)).then(|| FORM.find_iter(text));
    // `sk-` also starts ordinary names, which have no digit.
    found
        .into_iter()
        .flatten()
        .map(|it| it.as_str())
        .filter(|it| !it.starts_with("sk-") || it.contains(|c: char| c.is_ascii_digit()))
}

/// The numbers, from 1, of the lines of `text` that are part of a private key.
///
/// A text may hold only a part of a key, as the hunks of a diff do. So a line that is nothing but
/// one long word in Base64 counts too.
#[doc(hidden)]
pub fn key_lines(text: &str) -> BTreeSet<usize> {
    const LEAST_BODY_CHARS: usize = 60;
    let is_body = |line: &str| {
        let line = line.replace("\\n", "");
        let word = line.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        word.len() >= LEAST_BODY_CHARS
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
            && [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit]
                .iter()
                .all(|is_of_kind| word.as_bytes().iter().any(is_of_kind))
    };
    let mut numbers = BTreeSet::new();
    let mut is_open = false;
    let lines: Vec<_> = text.lines().collect();
    for (at, line) in lines.iter().enumerate() {
        let mark = |word: &str| line.rfind(word).filter(|at| line[*at..].contains("PRIVATE KEY"));
        let begin = mark("-----BEGIN ");
        let end = mark("-----END ");
        if is_open || is_body(line) {
            numbers.insert(at + 1);
        }
        // The last line of a body is short.
        if end.is_some() && begin.is_none() {
            numbers.insert(at);
        }
        if begin.or(end).is_some() {
            // Source code may quote the first line of a key. It then has no line that ends a key
            // after it.
            let is_ended =
                || lines[at..].iter().take(MAX_KEY_LINES).any(|it| it.contains("-----END "));
            is_open = begin > end && is_ended();
        }
    }
    numbers
}

/// Whether `text` has a word such as "password".
pub fn may_name_one(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    DOUBTFUL_SIGNS.iter().any(|sign| lower.contains(sign))
}

/// `text` with what is surely a credential replaced by `[redacted]`. It leaves source code readable.
pub fn redact_certain(text: &str) -> Cow<'_, str> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| any_of(PLACES));

    if tokens(text).next().is_none() && !(text.contains("://") && text.contains('@')) {
        return text.into();
    }
    let formless = FORM.replace_all(text, MARK);
    let redacted = PLACE.replace_all(&formless, |found: &Captures<'_>| {
        let (_, [before, _]) = found.extract();
        format!("{before}{MARK}@")
    });
    if redacted == text { text.into() } else { redacted.into_owned().into() }
}

/// `text` with everything like a credential replaced by `[redacted]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    static DOUBTFUL: LazyLock<Regex> = LazyLock::new(|| any_of(DOUBTFUL_PLACES));

    let certain = redact_certain(text);
    if !may_name_one(text) {
        return certain;
    }
    let redacted = DOUBTFUL.replace_all(&certain, |found: &Captures<'_>| match found.extract() {
        (whole, _) if declares_type(&certain[..found.get_match().start()]) => whole.to_owned(),
        (_, [before, value]) if is_literal(before, value) => format!("{before}{MARK}"),
        (whole, _) => whole.to_owned(),
    });
    if redacted == text { text.into() } else { redacted.into_owned().into() }
}

/// Whether an environment variable of this name is made to hold a credential.
pub fn is_credential_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let words = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "APIKEY"];
    words.iter().any(|word| name.replace("TOKENIZER", "").contains(word))
        || name
            .split('_')
            .any(|word| matches!(word, "PAT" | "PASS" | "AUTH" | "COOKIE" | "DSN" | "WEBHOOK"))
        || name.ends_with("_PWD")
        || name.ends_with("_KEY")
        || name.ends_with("_KEY_ID")
}

/// Whether a file of this name is made to hold credentials, so that none of it should be shown.
pub fn is_credentials_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_env =
        name.starts_with(".env.") && !ends_with(&["example", "sample", "template", "dist"]);
    is_env
        || ends_with(&[
            ".env", ".envrc", ".pem", ".key", ".p12", ".pfx", ".netrc", ".npmrc", ".pypirc",
        ])
        || ends_with(&["id_rsa", "id_ecdsa", "id_ed25519", "credentials", "credentials.json"])
}

/// Whether the name that follows `text` is that of a type, as in `type AccessToken=string`.
fn declares_type(text: &str) -> bool {
    let before_name = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let line_start = before_name.strip_suffix("type ").map(|it| it.trim_end_matches(' '));
    line_start.is_some_and(|it| {
        it.is_empty() || ["\n", "export", "pub"].iter().any(|end| it.ends_with(end))
    })
}

/// Whether `value` is a credential rather than a word, a type or the name of a variable.
fn is_literal(before: &str, value: &str) -> bool {
    let is_reference =
        value.starts_with(['$', '%']) || value.contains("::") || value.contains("env.");
    let is_assigned = before.ends_with('=');
    let is_quoted_password =
        before.ends_with(['"', '\'']) && before.to_ascii_lowercase().starts_with('p');
    let is_jumbled = value.contains(|c: char| c.is_ascii_digit()) || value.ends_with('=');
    !is_reference && (is_assigned || is_quoted_password || is_jumbled)
}

fn any_of(patterns: &[&str]) -> Regex {
    // A Unicode word boundary would force the slow engine on any text that is not ASCII.
    Regex::new(&patterns.join("|").replace(r"\b", r"(?-u:\b)")).expect("the patterns are tested")
}
