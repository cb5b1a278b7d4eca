//! Ruby, with RSpec or minitest. Ruby loads the probe when it starts, as `RUBYOPT` tells it to.

mod editing;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::Language;

use super::Stack;
use crate::Files;
use crate::commands::manifests::{Manifest, captures};
use crate::commands::shell::ShellCall;
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand, folders};
use crate::conventions::Conventions;
use crate::runners::not_run::NO_SCRIPT;
use crate::runners::{TestRunner, TestRunners, Wanted, Words};
use crate::source::Syntax;
use crate::tools::{Download, HomeFile, Surroundings, ToolHome, Tools, Value, settings};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: &[Syntax::new(&["rb"], Language::Ruby, include_str!("ruby.scm"))
        .with_editing(&editing::EDITING)],
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "ruby",
    programs: &["bundle", "rake", "rails", "rspec", "ruby"],
    manifests: &[Manifest {
        is_at: |path| path.file_name() == "Gemfile" || path.extension() == "gemspec",
        packages: |text| {
            Some(captures(
                r#"(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+(?:["']|%q<)([\w.-]+)"#,
                text,
            ))
        },
    }],
    registries: &["rubygems.org", "index.rubygems.org"],
    install_inputs: &["Gemfile.lock"],
    tests,
    installs,
    meaning,
};

const TOOLS: Tools = Tools {
    homes: &[ToolHome::new("RBENV_ROOT", ".rbenv")],
    installed_folders: &[".rubies", ".rvm/gems", ".rvm/rubies"],
    downloads: &[Download::at(".gem/ruby", 1), Download::at(".local/share/gem/ruby", 1)],
    settings_files: &[
        HomeFile::at(".bundle/config").filtered(|text| settings::lines(text, is_shared_setting))
    ],
    // Bundler keeps the login for `gems.example.com` in `BUNDLE_GEMS__EXAMPLE__COM`.
    is_login_variable: |name| {
        name.starts_with("BUNDLE_") && name.contains("__") && !is_shared_setting(name)
    },
    looked_up_files: &[".ruby-version"],
    dropped_variables: &["BUNDLE_PATH", "BUNDLE_USER_HOME", "BUNDLE_USER_CONFIG", "GEM_SPEC_CACHE"],
    run_variables: &[
        ("GEM_HOME", Value::InHome(".cache/gems")),
        ("GEM_PATH", Value::Computed(users_gems)),
        // Spring would outlive the run, and answer the next one with old code.
        ("DISABLE_SPRING", Value::Text("1")),
    ],
    home_programs: &[".cache/gems/bin"],
    shared_caches: &[".cache/gems"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["Gemfile.lock"],
    check_settings: &[".rspec", ".rubocop", ".simplecov"],
    test_selectors: &[".rspec", "Rakefile", "*_helper.rb"],
    import_words: &["require", "require_relative", "autoload"],
    tag_examples: &[(
        &["rb"],
        "`it '{KEY} AC1 …'`, `def test_{key}_ac1_…`, or `# {KEY} AC1` above it",
    )],
    empty_runs: &["No examples found.", "\n0 runs, 0 assertions"],
    refusals: &[("Don't know how to build task", NO_SCRIPT)],
    ..Conventions::NONE
};

const TEST_RUNNERS: TestRunners = TestRunners {
    files: &[
        ("ruby/pitcrew_probe.rb", include_str!("probe/pitcrew_probe.rb")),
        ("ruby/pitcrew_minitest.rb", include_str!("probe/pitcrew_minitest.rb")),
        ("ruby/pitcrew_rspec.rb", include_str!("probe/pitcrew_rspec.rb")),
    ],
    prelude: "export RUBYLIB=\"$PITCREW_REPORTS/ruby${RUBYLIB:+:$RUBYLIB}\" RUBYOPT=\"$RUBYOPT -rpitcrew_probe\"\n",
    runners: &[
        TestRunner { batch: TestRunner::by_file, narrow, ..TestRunner::new("rspec") },
        TestRunner { batch: TestRunner::by_file, narrow, ..TestRunner::new("minitest") },
    ],
    ..TestRunners::NONE
};

const PROJECT_FILES: &[&str] = &["Gemfile", "*.gemspec", ".rspec", "Rakefile"];
/// Runs every file of minitest's, in a project that has no task for that.
const ALL_MINITESTS: &str = r#"ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].sort.each { |file| require "./#{file}" }'"#;
/// Gems that are installed already need no network. Bundler writes a lockfile where there is none.
const INSTALL: &str = "install() { bundle check || bundle install --local || bundle install; }\n\
                       preserving Gemfile.lock install";

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let files = &repository.files;
    let of_project = |folder| {
        let bundler = if files.has(&format!("{folder}Gemfile")) { "bundle exec " } else { "" };
        lines(files, folder).into_iter().map(move |line| {
            let prefix = if line.starts_with("bin/") { "" } else { bundler };
            TestCommand::in_folder(folder, format!("{prefix}{line}"))
        })
    };
    projects(files).flat_map(of_project).collect()
}

fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let bundled = projects(files).filter(|folder| files.has(&format!("{folder}Gemfile")));
    bundled.map(|folder| Install::new(folder, "bundle install", INSTALL)).collect()
}

/// The folders of the projects that have tests. A Gemfile may be there only for a site or a tool.
fn projects<'a>(files: &Files<'a>) -> impl Iterator<Item = &'a str> {
    let mut found: Vec<&str> = Vec::new();
    for folder in folders::manifests(files, PROJECT_FILES).into_iter().map(RepoPath::folder) {
        if !found.iter().any(|outer| folder.starts_with(outer)) && !lines(files, folder).is_empty()
        {
            found.push(folder);
        }
    }
    found.into_iter()
}

/// The lines that run the tests of the project in `folder`.
fn lines(files: &Files<'_>, folder: &str) -> Vec<&'static str> {
    let has = |inner: &str, is_test: fn(&str) -> bool| {
        let below = files.below(&format!("{folder}{inner}"));
        below.iter().any(|file| file.file_name().strip_suffix(".rb").is_some_and(is_test))
    };
    let rakefile = files.text(&format!("{folder}Rakefile"));
    let has_task = rakefile.contains("TestTask") || rakefile.contains("task :test");
    // minitest has specs too.
    let is_rspec = files.has(&format!("{folder}.rspec")) || !has_task || rakefile.contains("RSpec");
    let has_specs = has("spec/", |stem| stem.ends_with("_spec"));
    let has_tests = has("test/", |stem| {
        stem.contains("test") && stem != "test_helper" || stem.contains("spec")
    });
    let minitest = match () {
        () if files.has(&format!("{folder}bin/rails")) => "bin/rails test",
        () if has_task => "rake test",
        () => ALL_MINITESTS,
    };
    let rspec = (has_specs && is_rspec).then_some("rspec");
    rspec.into_iter().chain((has_tests || has_specs && !is_rspec).then_some(minitest)).collect()
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = match (call.program(), &call.arguments()[..]) {
        ("bundle", ["exec", ..]) => return Some(Meaning::Runs(vec![call.inner(2)])),
        ("bundle" | "gem" | "guard", _) => Role::Unfit,
        ("rspec", _) | ("rake" | "rails", ["test" | "spec", ..]) => Role::Tests,
        ("ruby", _) if call.has_any(&["-Itest"]) => Role::Tests,
        ("rubocop" | "standardrb", _) if call.has_any(&["-a", "-A", "--fix"]) => Role::Unfit,
        ("rubocop" | "standardrb", _) => Role::Lint,
        _ => return None,
    };
    Some(Meaning::Does(role))
}

/// Whether a line of Bundler's settings names a mirror, or says how gems are built.
fn is_shared_setting(line: &str) -> bool {
    let starts = ["---", "BUNDLE_MIRROR__", "BUNDLE_BUILD__", "BUNDLE_SSL_CA_CERT", "BUNDLE_JOBS"];
    starts.iter().any(|start| line.trim_start_matches('"').starts_with(start))
}

/// The folders that the user's variables name. The closing `:` stands for Ruby's own.
fn users_gems(run: &Surroundings<'_>) -> Option<String> {
    let folders = ["GEM_HOME", "GEM_PATH"].map(run.variable);
    let named: Vec<_> = folders.into_iter().filter(|it| !it.is_empty()).collect();
    (!named.is_empty()).then(|| named.join(":") + ":")
}

/// The probe has recorded Ruby's own options, then `--`, and then the script and its arguments.
fn narrow(mut words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    words.remove(&[], &["--pattern", "-P"]);
    let fixed = words.count_through(|word| word == "--") + 1;
    words.with_files(tests, fixed, &["--color", "--backtrace", "--warnings"])
}
