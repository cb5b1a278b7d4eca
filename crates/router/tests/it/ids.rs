use pitcrew_router::{CriteriaHistory, Readiness};

fn ids(history: &mut CriteriaHistory, items: &[&str]) -> Vec<u32> {
    let ticket = crate::ticket(&format!("Done when:\n- {}", items.join("\n- ")));
    Readiness::of(&ticket, history).unwrap().criteria.iter().map(|c| c.id.0).collect()
}

#[test]
fn ids_survive_moves_rewording_and_removal() {
    let save = "Drafts are saved";
    let load = "Old files still load";
    let purge = "Trash empties weekly";
    let history = &mut CriteriaHistory::default();
    assert_eq!(ids(history, &[save, load]), [1, 2]);
    assert_eq!(ids(history, &[load, "Drafts are saved every minute"]), [2, 1]);
    assert_eq!(ids(history, &[purge, save]), [3, 1]);
    assert_eq!(ids(history, &[purge, save, load]), [3, 1, 2]);
}

#[test]
fn the_authors_own_numbers_win() {
    assert_eq!(ids(&mut CriteriaHistory::default(), &["AC4: It saves", "AC7: It loads"]), [4, 7]);
}

#[test]
fn a_removed_id_is_not_given_to_a_lookalike() {
    let history = &mut CriteriaHistory::default();
    ids(history, &["An admin exports all orders", "Guests get a 403"]);
    ids(history, &["Guests get a 403"]);
    assert_eq!(ids(history, &["An admin deletes all orders", "Guests get a 403"]), [3, 2]);
}
