//! What a coder is told, and where.

use pitcrew_matrix_loop::PromptRequest;

use crate::host::BRIEFING;
use crate::session::{GOAL, HELLO, PAGE, Session, text};

#[test]
fn a_prompt_has_the_goal_the_bounds_the_commands_and_the_briefing() {
    let session = Session::scripted(&[]);
    let reply = session.prompt("claude");
    let prompt = text(&reply["prompt"]);
    for part in [GOAL, "`src/`", "`.github/workflows/`", "make test", BRIEFING] {
        assert!(prompt.contains(part), "{part} is not in {prompt}");
    }
    assert_eq!(session.read(".mb/batches/01/prompts/claude-code.md"), format!("{prompt}\n"));
    assert!(session.read("CLAUDE.md").contains(GOAL));
}

#[test]
fn a_prompt_is_fitted_to_its_room_and_its_file_is_not() {
    let session = Session::scripted(&[]);
    let mut request = PromptRequest::default();
    request.room = Some(3000);
    let prompt = session.open().prompt(&request).unwrap();
    assert!(prompt.text().len() <= 3000 && prompt.text().contains(BRIEFING));
    assert!(session.read(".mb/batches/01/prompts/gitpilot.md").len() > 5000);
}

#[test]
fn helper_files_keep_the_users_text_and_are_no_change() {
    let own = "\u{FEFF}# Ours\r\n\r\nNo floats.";
    let files = [("claude", "CLAUDE.md"), ("codex", "AGENTS.md"), ("gitpilot", ".gitpilotrules")];
    let session = Session::hello(&files.map(|(_, name)| (name, own)));
    for (coder, name) in files.into_iter().chain(files) {
        session.prompt(coder);
        let file = session.read(name);
        assert!(file.starts_with(own) && file.matches("MATRIX_STATUS").count() == 1, "{file:?}");
    }
    session.prompt("cursor");
    session.expect(&[], "needs_repair", &["no-change"]);

    session.write(PAGE, HELLO);
    let status = session.host.project.git(&["status", "--porcelain", "-uall"]);
    let listed: Vec<_> = status.lines().map(|line| &line[3..]).collect();
    assert!(session.expect(&listed, "passed", &[])["claim"].is_null());
    session.commit();
    assert!(files.iter().all(|(_, name)| session.read(name) == own));
    assert!(!session.folder.join("MATRIX_INSTRUCTIONS.md").exists());
}
