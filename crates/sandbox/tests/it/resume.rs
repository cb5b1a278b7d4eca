use std::{fs, thread};

use pitcrew_sandbox::{Error, Git, Layout, Origin, Repo, Sandboxes, Worktrees};

use crate::{git_in_sandbox, open, project};

#[test]
fn opening_again_keeps_the_work_even_with_the_record_gone() {
    let project = project();
    let first = open(&project);
    project.write("../sandbox-FL-12/draft.rs", "work");
    let again = open(&project);
    assert_eq!((again.origin, &again.sandbox), (Origin::Resumed, &first.sandbox));

    fs::remove_dir_all(project.path().join(".git/pitcrew")).unwrap();
    assert_eq!(open(&project).sandbox, first.sandbox);
    assert_eq!(project.read("../sandbox-FL-12/draft.rs"), "work");
}

#[test]
fn a_deleted_sandbox_comes_back_with_its_commits() {
    let project = project();
    let path = open(&project).sandbox.path;
    project.write("../sandbox-FL-12/done.rs", "work");
    git_in_sandbox(&project, &["add", "--all"]);
    git_in_sandbox(&project, &["commit", "--message=Work"]);
    fs::remove_dir_all(path).unwrap();
    assert_eq!(open(&project).origin, Origin::Restored);
    assert_eq!(project.read("../sandbox-FL-12/done.rs"), "work");
}

#[test]
fn a_moved_sandbox_is_followed() {
    let project = project();
    open(&project);
    project.git(&["worktree", "move", "../sandbox-FL-12", "../moved"]);
    assert_eq!(open(&project).sandbox.path, project.beside("moved"));
}

#[test]
fn from_inside_a_sandbox_the_checkout_is_still_the_users() {
    let project = project();
    let inside = open(&project).sandbox.path.join("web");
    fs::create_dir(&inside).unwrap();
    let repo = Repo::discover(&inside).unwrap();
    assert_eq!(repo.checkout().path(), project.path());
    assert_eq!(
        (repo.ticket().unwrap().as_str(), repo.subfolder().unwrap().as_str()),
        ("FL-12", "web")
    );
}

#[test]
fn two_windows_get_one_worktree() {
    let project = project();
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| open(&project)))));
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 2);
}

#[test]
fn another_repository_in_its_place_is_not_resumed() {
    let project = project();
    fs::remove_dir_all(open(&project).sandbox.path).unwrap();
    project.git(&["init", "../sandbox-FL-12"]);
    assert!(matches!(crate::open_with(&project, &Layout::default()), Err(Error::InTheWay(_))));
}

#[test]
fn a_renamed_checkout_keeps_its_sandbox() {
    let project = project();
    let sandbox = open(&project).sandbox.path;
    fs::rename(project.path(), project.beside("renamed")).unwrap();
    let git = Git::new(&Repo::discover(&project.beside("renamed")).unwrap());
    Worktrees::new(git).open(&"FL-12".parse().unwrap(), &Layout::default()).unwrap();
    assert_eq!(Repo::discover(&sandbox).unwrap().checkout().path(), project.beside("renamed"));
}
