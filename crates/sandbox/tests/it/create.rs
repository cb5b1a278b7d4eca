use pitcrew_sandbox::{Error, Layout, Origin, Repo};

use crate::{git_in_sandbox, open, open_with, project};

#[test]
fn work_starts_from_the_freshly_fetched_base_and_tracks_nothing() {
    let project = project().with_origin();
    let stale = project.git(&["rev-parse", "HEAD"]);
    let fresh = project.commit(&[("new.txt", "")]);
    project.git(&["push"]);
    project.git(&["update-ref", "refs/remotes/origin/main", &stale]);
    project.git(&["switch", "--create", "elsewhere", &stale]);

    let opened = open(&project);
    assert_eq!(
        (opened.sandbox.base.as_str(), &opened.sandbox.base_commit),
        ("origin/main", &fresh)
    );
    assert_eq!((opened.origin, opened.notes), (Origin::Created, vec![]));
    assert_eq!(git_in_sandbox(&project, &["status", "-sb"]), "## feature/FL-12");
}

#[test]
fn offline_dirty_and_unpushed_are_noted_and_left_alone() {
    let project = project().with_origin();
    project.git(&["remote", "set-url", "origin", "../gone.git"]);
    project.commit(&[("unpushed.txt", "")]);
    project.write("README.md", "Edited\n");

    let notes = open(&project).notes.join("\n");
    for wanted in ["could not fetch origin", "main has commits that", "uncommitted changes"] {
        assert!(notes.contains(wanted), "{notes}");
    }
    assert_eq!(project.read("README.md"), "Edited\n");
    assert_eq!(project.read("../sandbox-FL-12/README.md"), "Shop\n");
}

#[test]
fn a_teammates_branch_is_adopted_by_the_whole_key() {
    let project = project().with_origin();
    for other in ["bug/FL-123", "release/fl-12.1", "backup/FL-12"] {
        project.git(&["branch", other]);
    }
    project.git(&["push", "origin", "main:bug/fl-12-login"]);
    let opened = open(&project);
    assert_eq!(
        (opened.origin, opened.sandbox.branch.as_str()),
        (Origin::Adopted, "bug/fl-12-login")
    );
    assert_eq!(git_in_sandbox(&project, &["status", "-sb"]), "## bug/fl-12-login");
}

#[test]
fn a_nested_sandbox_stays_out_of_git() {
    let project = project();
    project.git(&["branch", "develop"]);
    let mut layout = Layout::default();
    layout.dir = Some(".work [1]".into());
    layout.branch = Some("bug/{key}".into());
    layout.base = Some("develop".into());
    let sandbox = open_with(&project, &layout).unwrap().sandbox;
    assert_eq!(sandbox.path, project.path().join(".work [1]/sandbox-FL-12"));
    assert_eq!((sandbox.branch.as_str(), sandbox.base.as_str()), ("bug/FL-12", "develop"));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn only_ignored_files_are_copied() {
    let project = project();
    project.write(".worktreeinclude", "\u{FEFF}.env\r\n.env.link\r\nnotes.txt\r\n");
    for name in [".env", "web/.env", ".env.other", "notes.txt", "../secret"] {
        project.write(name, "x");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret", project.path().join(".env.link")).unwrap();
    let opened = open(&project);
    assert_eq!(
        opened.copied.iter().map(|it| it.as_str()).collect::<Vec<_>>(),
        [".env", "web/.env"]
    );
    assert_eq!(git_in_sandbox(&project, &["status", "--porcelain"]), "");
}

#[test]
fn a_refusal_leaves_nothing_half_made() {
    let project = project();
    let refused = |change: fn(&mut Layout)| {
        let mut layout = Layout::default();
        change(&mut layout);
        let error = open_with(&project, &layout).unwrap_err();
        assert_eq!(project.git(&["branch", "--list", "*FL-12"]), "");
        error
    };
    assert!(matches!(refused(|it| it.base = Some("--help".into())), Error::UnknownBase(_)));
    assert!(matches!(refused(|it| it.branch = Some("-{key}".into())), Error::Layout { .. }));
    assert!(matches!(refused(|it| it.branch = Some("{user}/{key}".into())), Error::Layout { .. }));
    assert!(matches!(refused(|it| it.dir = Some(".git/hooks".into())), Error::Layout { .. }));
    assert!(matches!(refused(|it| it.dir = Some("README.md".into())), Error::Unusable { .. }));
    project.write("../sandbox-FL-12/thesis.txt", "Years of work");
    assert!(matches!(refused(|_| {}), Error::InTheWay(_)));
    assert_eq!(project.read("../sandbox-FL-12/thesis.txt"), "Years of work");
}

#[test]
fn a_branch_in_the_checkout_is_not_taken() {
    let project = project();
    project.git(&["switch", "--create", "feature/FL-12"]);
    assert!(matches!(open_with(&project, &Layout::default()), Err(Error::BranchInUse { .. })));
}

#[test]
fn a_folder_outside_any_repository_is_named() {
    let project = project();
    assert!(matches!(Repo::discover(&project.beside("home")), Err(Error::NotARepository(_))));
}

#[cfg(unix)]
#[test]
fn no_hook_runs() {
    use std::os::unix::fs::PermissionsExt;
    let project = project();
    project.write(".git/hooks/post-checkout", "#!/bin/sh\ntouch hooked\n");
    let hook = project.path().join(".git/hooks/post-checkout");
    std::fs::set_permissions(hook, PermissionsExt::from_mode(0o755)).unwrap();
    assert!(!open(&project).sandbox.path.join("hooked").exists());
}
