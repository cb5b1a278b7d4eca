//! The environment variables that may be set. Any other might name a program to run.

use crate::judge::{Judge, Shell};
use crate::rule;

/// These may have any value, except a path outside the sandbox. A closing `*` stands for any
/// ending.
const HARMLESS: &str = "CI DEBUG VERBOSE V TZ LANG LANGUAGE LC_* TERM COLUMNS LINES NO_COLOR FORCE_COLOR \
    CLICOLOR CLICOLOR_FORCE LOG_LEVEL LOGLEVEL PORT ENV APP_ENV SEED TEST TESTS TEST_* NODE_ENV NODE_NO_WARNINGS \
    NODE_DEBUG BABEL_ENV DEBUG_PRINT_LIMIT VITEST_MAX_* RUST_LOG RUST_LOG_STYLE RUST_BACKTRACE RUST_LIB_BACKTRACE \
    RUST_TEST_* RUST_MIN_STACK CARGO_TERM_COLOR CARGO_INCREMENTAL CARGO_BUILD_JOBS CARGO_TARGET_DIR \
    CARGO_NET_OFFLINE INSTA_UPDATE UPDATE_EXPECT PROPTEST_* NEXTEST_PROFILE NEXTEST_RETRIES PYTHONPATH \
    PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED PYTHONHASHSEED PYTHONUTF8 PYTHONIOENCODING PYTHONDEVMODE \
    PYTHONFAULTHANDLER PYTEST_DISABLE_PLUGIN_AUTOLOAD DJANGO_SETTINGS_MODULE FLASK_ENV MPLBACKEND UV_FROZEN \
    UV_OFFLINE UV_NO_SYNC CGO_ENABLED GOOS GOARCH GOMAXPROCS GO111MODULE GODEBUG GOTRACEBACK \
    GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_AUTHOR_DATE GIT_COMMITTER_DATE";

/// Each of these may have only a value whose words are all in its list.
const NARROW: &[(&str, &str)] = &[
    ("PAGER GIT_PAGER", "cat"),
    ("IFS", ""),
    ("PYTHONWARNINGS", "error ignore default"),
    (
        "NODE_OPTIONS",
        "--max-old-space-size=* --max_old_space_size=* --experimental-vm-modules --enable-source-maps --no-warnings --trace-*",
    ),
    ("RUSTFLAGS RUSTDOCFLAGS", "-D* -W* -A* warnings --cfg --cfg=* docsrs loom tokio_unstable"),
    ("GOFLAGS", "-mod=* -count=* -race -tags=* -v"),
];

/// Names that scripts use for their own values. Any name in lower case counts as one too, except
/// those that zsh and tools read.
const SCRATCH: &str = "FILE FILES DIR NAME OUT SRC STATUS PATTERN MSG";
const LOWER_CASE_SETTINGS: &str =
    "_ path cdpath fpath module_path npm_* pnpm_* yarn_* http_proxy https_proxy all_proxy";

impl Judge<'_> {
    /// Puts a variable in a program's environment.
    pub(crate) fn export(&mut self, name: &str, value: &str, shell: &Shell) {
        let is_narrow = |(names, words): &(&str, &str)| {
            lists(names, name) && value.split_whitespace().all(|word| lists(words, word))
        };
        // An empty `IFS` stops splitting, but a blank one changes it.
        let is_known = lists(HARMLESS, name)
            || NARROW.iter().any(is_narrow) && (name != "IFS" || value.is_empty());
        if !is_known {
            return self.raise(rule::VARIABLE, name);
        }
        value.split(':').for_each(|part| self.mention(part, shell));
    }
}

pub(crate) fn is_scratch(name: &str) -> bool {
    let is_lower = crate::syntax::is_name(name) && !name.contains(|c: char| c.is_ascii_uppercase());
    lists(SCRATCH, name) || is_lower && !lists(LOWER_CASE_SETTINGS, name)
}

/// Whether `word` is in a list of words, of which one that ends in `*` stands for any ending.
pub(crate) fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace()
        .any(|it| it.strip_suffix('*').map_or(it == word, |start| word.starts_with(start)))
}
