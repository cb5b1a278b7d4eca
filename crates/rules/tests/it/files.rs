use std::fmt::Write;
use std::fs;

use insta::assert_snapshot;
use pitcrew_agent_core::RepoPath;
use pitcrew_rules::{RuleFiles, RuleSet, Selection};
use pitcrew_storage::Root;

/// What applies to `paths` in a project of `files`. A file `outside.md` lies beside the project.
fn check(files: &[(&str, &str)], names: &[&str], paths: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("outside.md"), "Leaked.").unwrap();
    let project = folder.path().join("project");
    for (name, text) in files {
        fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
        match text.strip_prefix("-> ") {
            #[cfg(unix)]
            Some(target) => std::os::unix::fs::symlink(target, project.join(name)).unwrap(),
            _ => fs::write(project.join(name), text).unwrap(),
        }
    }
    let listed: Vec<_> = files.iter().filter_map(|(name, _)| RepoPath::new(name)).collect();
    let paths: Vec<_> = paths.iter().filter_map(RepoPath::new).collect();
    let selection = match names {
        [] => Selection::Known,
        _ => Selection::Named {
            names: names.iter().map(|&n| n.into()).collect(),
            origin: "the test".into(),
        },
    };
    let set = match RuleFiles::find(Root::open(&project).unwrap(), &listed, &selection) {
        Ok(files) => RuleSet::gather(&[&files], &paths).unwrap(),
        Err(error) => return error.to_string(),
    };
    let mut shown = String::new();
    set.applied
        .iter()
        .for_each(|it| writeln!(shown, "+ {} ({}): {:?}", it.source, it.why, it.text).unwrap());
    set.others.iter().for_each(|it| writeln!(shown, "- {} ({})", it.source, it.why).unwrap());
    set.warnings.iter().for_each(|it| writeln!(shown, "! {it}").unwrap());
    shown
}

#[test]
fn every_editors_file_is_found() {
    let names = [
        ".clinerules/a.md",
        "agents.md",
        "CLAUDE.md",
        ".cursorrules",
        ".cursor/rules/a.mdc",
        ".windsurfrules",
        ".github/copilot-instructions.md",
        "GEMINI.md",
        ".gitpilotrules",
        ".clinerules/workflows/no.md",
    ];
    let found = check(&names.map(|name| (name, name)), &[], &[]);
    let sources: Vec<_> =
        found.lines().filter_map(|line| line.strip_prefix("+ ")?.split(' ').next()).collect();
    assert_eq!(sources, names[..9]);
}

#[test]
fn nested_files_and_globs_follow_the_paths() {
    let files = [
        ("AGENTS.md", "Top."),
        ("web/AGENTS.md", "Web."),
        ("website/AGENTS.md", "Site."),
        ("web/.cursor/rules/local.mdc", "---\nglobs: src/*\n---\nLocal."),
        (
            ".cursor/rules/ts.mdc",
            "\u{FEFF}---\r\nglobs: *.go, **/*.{ts,tsx}\r\nalwaysApply: false\r\n---\r\nTyped.",
        ),
        (".cursor/rules/top.mdc", "---\nglobs: [\"*.tsx\"]\n---\nTop only."),
        (".cursor/rules/sql.mdc", "---\ndescription: Migrations\nglobs:\n---\nSQL."),
        (".claude/rules/api.md", "---\npaths:\n  - \"api/**\"\n  - web/**\n---\nAPI."),
        (".clinerules/never.md", "---\npaths: []\n---\nNever."),
        (".github/instructions/all.instructions.md", "---\napplyTo: '**'\n---\nAll."),
    ];
    assert_snapshot!(check(&files, &[], &["web/src/app.tsx"]), @r#"
    + AGENTS.md (it is for the whole project): "Top."
    + .claude/rules/api.md (web/src/app.tsx matches web/**): "API."
    + .cursor/rules/ts.mdc (web/src/app.tsx matches **/*.{ts,tsx}): "Typed."
    + .github/instructions/all.instructions.md (it is for the whole project): "All."
    + web/AGENTS.md (it covers web/src/app.tsx): "Web."
    + web/.cursor/rules/local.mdc (web/src/app.tsx matches src/*): "Local."
    - .clinerules/never.md (it applies only when named in rulesFiles)
    - .cursor/rules/sql.mdc (it is for this subject: Migrations)
    - .cursor/rules/top.mdc (it is for *.tsx)
    - website/AGENTS.md (it is for files in website/)
    "#);
}

#[test]
fn the_same_text_appears_once() {
    let files = [
        ("AGENTS.md", "# Style\n- Use tabs\n- Test it\n\n# Git\nRebase.\n"),
        ("CLAUDE.md", "<!-- note -->\n# Style\n* Use  tabs\n* Be brief\n\n# Git\nRebase.\n"),
        ("GEMINI.md", "# Gemini\nRebase."),
    ];
    assert_snapshot!(check(&files, &[], &[]), @r##"
    + AGENTS.md (it is for the whole project): "# Style\n- Use tabs\n- Test it\n\n# Git\nRebase."
    + CLAUDE.md (it is for the whole project): "# Style\n* Be brief"
    - GEMINI.md (its text is already in AGENTS.md)
    "##);
}

#[cfg(unix)]
#[test]
fn imports_stay_inside_the_project() {
    let files = [
        (
            "CLAUDE.md",
            "See @docs/a_b.md, @../outside.md @link.md @.env @types/node `@docs/code.md`",
        ),
        ("docs/a_b.md", "A. @../CLAUDE.md @gone.md"),
        ("docs/code.md", "Not imported."),
        (".env", "KEY=1"),
        ("link.md", "-> ../outside.md"),
        ("AGENTS.md", "-> ../outside.md"),
    ];
    assert_snapshot!(check(&files, &[], &[]), @r#"
    + CLAUDE.md (it is for the whole project): "See @docs/a_b.md, @../outside.md @link.md @.env @types/node `@docs/code.md`"
    + docs/a_b.md (CLAUDE.md imports it): "A. @../CLAUDE.md @gone.md"
    ! the rules in AGENTS.md are left out: AGENTS.md leads outside the project's files. Name a file inside it.
    ! docs/a_b.md imports @gone.md, which is not there
    ! CLAUDE.md imports @../outside.md, which is outside the project and was not read
    ! CLAUDE.md imports @link.md, which is outside the project and was not read
    ! CLAUDE.md: .env may hold credentials, so it was not read
    "#);
}

#[test]
fn named_files_replace_the_known_ones() {
    let files = [
        ("AGENTS.md", "Top."),
        ("web/AGENTS.md", "Web."),
        ("CLAUDE.md", "C."),
        ("team/a.md", "A."),
    ];
    assert_snapshot!(check(&files, &["team", "AGENTS.md"], &["web/x"]), @r#"
    + team/a.md (it is for the whole project): "A."
    + AGENTS.md (the test names it): "Top."
    + web/AGENTS.md (it covers web/x): "Web."
    - CLAUDE.md (the test leaves it out)
    "#);
    assert!(check(&files, &["team/*.md"], &[]).starts_with("+ team/a.md"));
    assert_snapshot!(check(&files, &["gone.md"], &[]), @r#"the test names the rules file "gone.md", which is not there. Correct or remove the name."#);
    assert_snapshot!(check(&files, &["../outside.md"], &[]), @r#"the test names "../outside.md", which is outside the project. Copy the rules into the project."#);
}

#[test]
fn the_same_words_under_an_opposite_heading_stay() {
    let files =
        [("AGENTS.md", "## Never\n- Unwrap"), ("tests/AGENTS.md", "## Here you may\n- Unwrap")];
    assert_eq!(check(&files, &[], &["tests/a.rs"]).matches("- Unwrap").count(), 2);
}
