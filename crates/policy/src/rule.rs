//! Every reason to ask or deny, with the way forward.

use crate::{Decision, Verdict};

const MAX_WORD_CHARS: usize = 200;
const PERSON: &str = "Ask the user to run it, or to add it to `policy.allow` in .mcp-agent.json.";

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    pub(crate) id: &'static str,
    pub(crate) decision: Decision,
    reason: &'static str,
    alternative: &'static str,
}

// Several rules may share an id, each with its own words. A table names the first of them.
macro_rules! rules {
    ($($name:ident $id:literal $decision:ident $reason:literal $alternative:expr;)*) => {
        $(pub(crate) const $name: &Rule = &Rule {
            id: $id,
            decision: Decision::$decision,
            reason: $reason,
            alternative: $alternative,
        };)*
        const ALL: &[&Rule] = &[$($name),*];
    };
}

rules! {
    DELETE "delete" Deny "deletes or empties files"
        "Use `discard_files` (`pitcrew discard`), which moves them to a trash they can be restored from.";
    DISCARD "discard-work" Deny "throws work away"
        "Edit the files back, set the work aside with `git stash`, or undo a commit with `git revert`.";
    FORCE_PUSH "force-push" Deny "overwrites or deletes history on the remote"
        "Add a commit on top, and push the ticket's branch plainly.";
    PUSH_TO_BASE "push-to-base" Deny "pushes to the base branch"
        "Push the ticket's branch by name, and open a pull request.";
    PUBLISH "publish" Deny "changes what a package registry serves"
        "Leave releases to a person or to CI.";
    NAMED_PUBLISH "publish" Deny "is named like a task that publishes or deploys"
        "Leave releases to a person or to CI.";
    UNDECLARED "undeclared-package" Deny "fetches and runs a package that the project does not declare"
        "Use a declared dependency with no version, or ask the user to add this one.";
    PIPE_TO_SHELL "pipe-to-shell" Deny "runs whatever is piped into it"
        "Write the commands out, so that they can be judged.";
    SUBSTITUTION "substitution" Deny "runs a command whose output becomes part of another"
        "Run the inner command first, and write its result out.";
    OUTSIDE "outside-sandbox" Deny "is outside the sandbox"
        "Use the sandbox's own copy of the file, and keep scratch files in the sandbox too.";
    PERSON_ONLY "person-only" Deny "grants permissions, which only a person may do"
        "Ask the user to run it in their own terminal.";
    TOO_LARGE "too-large" Deny "is past the limits on length, nesting or expansion"
        "Split it into smaller commands, and write large files with the editor.";
    TEAM_DENY "team-deny" Deny "is denied by the team's policy" "Ask the user to run it.";
    TEAM_ASK "team-ask" Ask "needs a person under the team's policy" "Ask the user to run it.";
    MALFORMED "malformed" Ask "is not shell that the policy can read"
        "Write it as plain bash, with every quote and bracket closed.";
    UNKNOWN_PROGRAM "unknown-program" Ask "is not a program or subcommand that the policy knows" PERSON;
    MISSING_FILE "unknown-program" Ask "is not a file in the sandbox"
        "Check the path. If a build makes the file, run that build as a command of its own first.";
    UNKNOWN_OPTION "unknown-option" Ask "is not an argument that the policy knows here"
        "Leave it out, or ask the user to run the command.";
    UNKNOWN_VALUE "unknown-value" Ask "has a value that cannot be known beforehand" "Write the value out.";
    VARIABLE "variable" Ask "is a variable that may change which programs run, or what they reach" PERSON;
    SETTING "variable" Ask "is a setting that may change which programs run, or what they reach" PERSON;
    INLINE_CODE "inline-code" Ask "runs code that the policy cannot judge"
        "Put the code in a test or a script in the sandbox, and run that.";
    READS_INPUT "inline-code" Ask "runs the code that it reads from its input"
        "Name a file of the sandbox as its operand, as in `bash scripts/test.sh`.";
    SOURCED "inline-code" Ask "runs a file in the shell itself, which may change what later commands mean"
        "Run a script with `bash FILE`, or set the variables in front of the command that needs them.";
    JUST_WRITTEN "inline-code" Ask "is written by the same line that runs it"
        "Run its commands directly, so that they can be judged.";
    RUNS_PROGRAM "runs-program" Ask "may start another program"
        "Run that program as a command of its own, or ask the user to run this one.";
    LOADS_MODULE "runs-program" Ask "is loaded as code, and the policy does not know it as a dependency"
        "Load it from the tool's config file or from the test, or ask the user to run the command.";
    NETWORK "network" Ask "reaches the network or installs from it" PERSON;
    GLOBAL_INSTALL "global-install" Ask "changes what is installed outside the project"
        "Use the project's own dependencies, or ask the user to run it.";
    CREDENTIALS "credentials" Ask "may show, store or use a credential" "Ask the user to run it.";
    WRITES_FORGE "forge-write" Ask "changes something on GitHub or GitLab"
        "Open the ticket's pull request with `pitcrew publish`, and leave other changes to the user.";
    MAY_WRITE_FORGE "forge-write" Ask "may change something on GitHub or GitLab, unless its method is GET"
        "Read with a GET request, or ask the user to run it.";
    DATABASE "database" Ask "may lose data, or change a database that is not for development" PERSON;
    PRIVILEGED "privileged" Ask "runs as another user" "Run the command plainly, or ask the user to run it.";
    RECONFIGURE "reconfigure" Ask "changes git, a tool's settings or the guards themselves" PERSON;
    LINKS "links" Ask "makes or follows links, which may leave the sandbox" "Copy the file, or name it directly.";
    OTHER_BRANCH "other-branch" Ask "is not the ticket's branch" "Work on the ticket's branch, and push it by name.";
    RISKY "risky" Ask "may do more than build or test" PERSON;
    CONTAINER "risky" Ask "may build or run a container, which confinement does not hold" PERSON;
    LIVE "risky" Ask "names an environment that real users may depend on"
        "Use the test or development environment, or ask the user to run it.";
}

impl Rule {
    pub(crate) fn named(id: &str) -> Option<&'static Self> {
        ALL.iter().copied().find(|rule| rule.id == id)
    }

    pub(crate) fn verdict(&self, word: &str) -> Verdict {
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let word: String = word.chars().take(MAX_WORD_CHARS).map(visible).collect();
        Verdict {
            decision: self.decision,
            rule: self.id,
            reason: format!("`{word}` {}.", self.reason),
            alternative: Some(self.alternative.to_owned()),
            word,
        }
    }
}

pub(crate) fn allowed(rule: &'static str, reason: &str) -> Verdict {
    let decision = Decision::Allow;
    let reason = reason.to_owned();
    Verdict { decision, rule, word: String::new(), reason, alternative: None }
}
