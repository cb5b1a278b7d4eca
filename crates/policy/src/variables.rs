//! The environment variables that may be set.
//!
//! A tool's variable may name a program to run, so it passes only if it is listed as harmless. A name
//! that belongs to no known tool is taken to be the project's own, and passes with a plain value.

use crate::judge::{Judge, Shell};
use crate::{names, rule, table};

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
    GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_AUTHOR_DATE GIT_COMMITTER_DATE RAILS_ENV RACK_ENV \
    MIX_ENV FLASK_APP FLASK_DEBUG ASPNETCORE_ENVIRONMENT DOTNET_ENVIRONMENT DOTNET_NOLOGO DOTNET_CLI_TELEMETRY_OPTOUT \
    DOTNET_CLI_UI_LANGUAGE DOTNET_ROLL_FORWARD XDEBUG_MODE COMPOSER_MEMORY_LIMIT COMPOSER_NO_INTERACTION \
    COMPOSER_PROCESS_TIMEOUT BUNDLE_GEMFILE CTEST_OUTPUT_ON_FAILURE CTEST_PARALLEL_LEVEL CMAKE_BUILD_TYPE \
    CMAKE_BUILD_PARALLEL_LEVEL GTEST_FILTER GOCACHE GOWORK GOEXPERIMENT UV_CACHE_DIR UV_LOCKED PYTHONASYNCIODEBUG \
    PYTHONTRACEMALLOC COVERAGE_FILE SETUPTOOLS_SCM_PRETEND_VERSION CARGO_PROFILE_* DENO_NO_UPDATE_CHECK";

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
    ("GOFLAGS", "-mod=* -count=* -race -tags=* -v -buildvcs=*"),
    ("CC CXX", COMPILERS),
    ("CFLAGS CXXFLAGS", "-O0 -O1 -O2 -O3 -g -Wall -Wextra -Werror -std=* -fsanitize=*"),
    ("MAVEN_OPTS GRADLE_OPTS JAVA_OPTS", "-Xmx* -Xms* -Xss*"),
    ("RUBYOPT", "-w -W*"),
    ("GH_PAGER", "cat"),
];
const COMPILERS: &str = "cc c++ gcc g++ clang clang++";

/// The shell, the system, tools and services read these, so none of them is a project's own.
const TOOLS: &str = "IFS CDPATH GLOBIGNORE BASH* SHELL* PS0 PS1 PS2 PS3 PS4 PROMPT* POSIX* ZDOTDIR PWD OLDPWD TMP* TEMP \
    USER LOGNAME DISPLAY XDG_* LD* DYLD_* GCONV* GLIBC* LESS* MANPAGER VISUAL SSH* GPG* GNUPG* SSL* OPENSSL* CURL* SUDO* \
    GIT* GH_* GLAB* GL_* JIRA* SONAR* LINEAR* PITCREW* MCP* CLAUDE* CODEX* HUSKY* LEFTHOOK* SKIP PRE_COMMIT* \
    OVERCOMMIT* CARGO* RUST* NODE* NPM* PNPM* YARN* COREPACK* BUN* DENO* PYTHON* PYTEST* PIP* UV_* POETRY* PDM* TOX* \
    CONDA* VIRTUAL* TWINE* GO* CGO* JAVA* _JAVA* JDK* MAVEN* MVN* GRADLE* ORG_GRADLE* CLASSPATH DOTNET* NUGET* MSBUILD* \
    CORECLR* RUBY* GEM* PHP* COMPOSER* PERL* CMAKE* MAKE* MFLAGS CC CXX CPP AR AS RM INSTALL PREFIX DESTDIR GREP* \
    RIPGREP* AWK* TAPE DOCKER* COMPOSE* KUBE* HELM* AWS* AZURE* GCLOUD* CLOUDSDK* TF_* PG* MYSQL* DISABLE_DATABASE*";
/// A name with one of these words gives a program, its options, an address or a credential.
const SENSITIVE_WORDS: &str = "path home opts options flags args config rc cmd command exec executable bin binary \
    program shell runner wrapper editor pager browser preload plugin* proxy registry index mirror \
    token secret* password pass key credential* auth force confirm";
const SENSITIVE_ENDINGS: &[&str] = &["PATH", "FLAGS", "OPTS", "TOKEN", "PASSWORD", "KEY"];
/// A project's variable with one of these words in its name may have a path as its value.
const PATH_WORDS: &str = "dir file files spec specs pkg package packages out output test tests";
/// One with one of these words may have only an address on this machine.
const ADDRESS_WORDS: &str = "url uri dsn host endpoint";
/// One with one of these words is an address only if its value has a dot, as `db.example.com` has.
const SERVER_WORDS: &str = "server hostname addr address";
/// These only choose how a bundle is built, so `production` is a harmless value.
const BUILD_MODES: &str = "NODE_ENV BABEL_ENV";
const LOCAL_HOSTS: &str = "localhost 127.0.0.1";

/// Names that scripts use for their own values. Any name in lower case counts as one too, except
/// those that zsh and tools read.
const SCRATCH: &str = "FILE FILES DIR NAME OUT SRC STATUS PATTERN MSG";
const LOWER_CASE_SETTINGS: &str =
    "_ path cdpath fpath module_path npm_* pnpm_* yarn_* http_proxy https_proxy all_proxy";

impl Judge<'_> {
    /// Puts a variable in a program's environment.
    pub(crate) fn export(&mut self, name: &str, value: &str, shell: &Shell) {
        let is_narrow = |(names, words): &(&str, &str)| {
            lists(names, name)
                && !value.contains(['$', ';', '`', '|', '&', '>'])
                && value.split_whitespace().all(|word| lists(words, word))
        };
        // An empty `IFS` stops splitting, but a blank one changes it.
        let is_known = lists(HARMLESS, name) && !names::has_word(name, ADDRESS_WORDS)
            || NARROW.iter().any(is_narrow) && (name != "IFS" || value.is_empty());
        if names::is_live(value) {
            let setting = format!("{name}={value}");
            if names::chooses_environment(name) && !lists(BUILD_MODES, name) {
                self.raise(rule::LIVE, &setting);
            }
            self.live_setting = Some(setting);
        }
        if !is_known && !is_projects_own(name, value) {
            return self.raise(rule::VARIABLE, name);
        }
        // In `sqlite:///app.db` the path is relative, and with a fourth slash it is absolute.
        let paths = value.strip_prefix("sqlite:///").unwrap_or(value);
        if !is_local_address(paths) || !names::has_word(name, ADDRESS_WORDS) {
            paths.split(':').for_each(|part| self.mention(part, shell));
        }
    }
}

fn is_projects_own(name: &str, value: &str) -> bool {
    let is_capitals = crate::syntax::is_name(name) && name == name.to_ascii_uppercase();
    if !is_capitals || lists(TOOLS, name) || names::ships(name) || names::has_word(name, "release")
    {
        return false;
    }
    if names::has_word(name, ADDRESS_WORDS) && !name.contains("PROXY") {
        return is_local_address(value)
            || lists(LOCAL_HOSTS, value)
            || value.starts_with("sqlite:///");
    }
    if names::has_word(name, SERVER_WORDS) && value.contains('.') {
        return lists(LOCAL_HOSTS, value);
    }
    let is_switch = lists("0 1 true false", value);
    let is_sensitive = names::has_word(name, SENSITIVE_WORDS)
        || SENSITIVE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let marks = if names::has_word(name, PATH_WORDS) { "_-,.:/" } else { "_-,." };
    let is_plain = !value.starts_with('-')
        && !value.contains("://")
        && value.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
    let is_dangerous_program = table::find(value).is_some_and(|entry| entry.always.is_some());
    !is_sensitive && (is_switch || is_plain && !is_dangerous_program && !names::is_risky(value))
}

/// Whether it is an address on this machine, such as `postgres://app@localhost:5432/test`.
fn is_local_address(value: &str) -> bool {
    let Some((_, rest)) = value.split_once("://") else { return false };
    let authority = rest.split('/').next().unwrap_or(rest);
    let host = authority.rsplit('@').next().and_then(|it| it.split(':').next());
    // A query or a list may name another host.
    host.is_some_and(|host| lists(LOCAL_HOSTS, host))
        && !rest.contains(['?', '#', ',', ' ', '\\', ';', '$', '`'])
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
