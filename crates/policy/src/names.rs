//! What the name of a task or a script says about it.
//!
//! The coder can edit what a task does, so its content proves nothing. Its name says what the
//! project means it for.

use crate::variables::lists;

/// A name with one of these words is everyday work, even if no manifest declares it.
const EVERYDAY: &str = "build* test* check* lint* fmt format* type* tsc vet verify validate compile* assemble \
    classes package jar unit integration e2e spec specs cover* bench* doc docs javadoc generate gen codegen ci help \
    dev start preview tasks dependencies dependency tree spotless* jacoco* clippy mypy smoke acceptance analy* \
    style tidy pytest rspec rubocop cucumber phpunit phpstan psalm pest pint cs ktlint* ktfmt* detekt* kover* \
    dokka* pmd spotbugs surefire failsafe prettier eslint ruff javaformat scalafmt* scalafix* scaladoc precompile \
    sdist bdist";
/// These are everyday work only as a whole name: `run` is, and `run-backup` is not.
const EVERYDAY_ALONE: &str = "all run serve server watch fix default qa site projects properties outdated stan \
    bootRun installDist spring-boot:run quarkus:dev process-* routes about develop";
/// These words send something out of the sandbox, wherever they stand in a command.
const SHIPS: &str = "deploy* publish* upload* push ship pypi testpypi";
/// A container is started by a daemon, which confinement does not hold.
const CONTAINERS: &str = "docker* podman buildah jib kubectl minikube";
const DESTROYS: &str = "destroy* nuke drop wipe purge* delete* truncate*";
const NEVER_EVERYDAY: &str = "drop* remove* rm uninstall reset* migrate* migrator migration* rollback exec login \
    provision* rollout promote teardown sudo submit";
/// CMake adds these targets, which send their results to a dashboard.
const RISKY_ALONE: &str = "Experimental Nightly* Continuous";
/// A word from each side makes a name risky, though either is harmless alone.
const RISKY_PAIRS: &[(&str, &str)] = &[
    ("db database schema fixtures", "load recreate"),
    ("e2e smoke", LIVE),
    ("tf", "apply"),
    ("key keys", "generate"),
    ("build", "install"),
    ("and then", DOUBTFUL),
];
const CONTAINER_PAIRS: &[(&str, &str)] =
    &[("build package", "image container"), ("compose", "up down")];
/// These words are everyday work only as a kind of build or test, as in `build:release`.
const DOUBTFUL: &str = "release* prod production staging clean* distclean mostlyclean clobber install prune seed \
    flush restore terraform infra helm k8s aws s3 ssh remote global secret* credential* bump up down";
/// A script with one of these words in its name usually installs things on the machine.
const INSTALLS: &str = "setup bootstrap";
const LIVE: &str = "prod production staging live";
const ENVIRONMENT: &str = "env environment settings stage profiles launch";

pub(crate) fn is_everyday(name: &str) -> bool {
    has_word(name, EVERYDAY) || lists(EVERYDAY_ALONE, name)
}

pub(crate) fn is_risky(name: &str) -> bool {
    ships(name)
        || destroys(name)
        || uses_containers(name)
        || has_word(name, NEVER_EVERYDAY)
        || lists(RISKY_ALONE, name)
        || has_pair(name, RISKY_PAIRS)
        || has_word(name, DOUBTFUL)
            && !["build", "test", "check", "lint", "assemble", "compile"].iter().any(|it| {
                name.trim_start_matches(':').starts_with(it) || name.contains(&format!(":{it}"))
            })
}

pub(crate) fn ships(name: &str) -> bool {
    has_word(name, SHIPS)
}

pub(crate) fn destroys(name: &str) -> bool {
    has_word(name, DESTROYS)
}

pub(crate) fn uses_containers(name: &str) -> bool {
    has_word(name, CONTAINERS) || has_pair(name, CONTAINER_PAIRS)
}

pub(crate) fn installs(name: &str) -> bool {
    has_word(name, INSTALLS)
}

/// Whether it names an environment that real users depend on.
pub(crate) fn is_live(name: &str) -> bool {
    has_word(name, LIVE)
}

/// Whether an option or a variable of this name chooses the environment, as `--env` and `RAILS_ENV` do.
pub(crate) fn chooses_environment(name: &str) -> bool {
    has_word(name, ENVIRONMENT)
}

fn has_pair(name: &str, pairs: &[(&str, &str)]) -> bool {
    pairs.iter().any(|(left, right)| has_word(name, left) && has_word(name, right))
}

/// Whether `list` has one of the words of `db:reset`, `test-all`, `spotlessCheck` or `DB_URL`.
pub(crate) fn has_word(name: &str, list: &str) -> bool {
    let mut spaced = String::new();
    let mut letters = name.chars().peekable();
    let mut follows_capital = false;
    while let Some(letter) = letters.next() {
        let opens_word = !follows_capital || letters.peek().is_some_and(|it| it.is_lowercase());
        follows_capital = letter.is_uppercase();
        spaced.extend((follows_capital && opens_word).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).any(|word| lists(list, word))
}
