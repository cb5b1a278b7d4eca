use pitcrew_router::{Ledger, Readiness};

fn ids(ledger: &mut Ledger, items: &[&str]) -> Vec<u32> {
    let ticket = crate::ticket(&format!("Done when:\n- {}", items.join("\n- ")));
    Readiness::of(&ticket, ledger).unwrap().criteria.iter().map(|c| c.id.0).collect()
}

#[test]
fn ids_survive_moves_rewording_and_removal() {
    let (save, load, purge) = ("Drafts are saved", "Old files still load", "Trash empties weekly");
    let ledger = &mut Ledger::default();
    assert_eq!(ids(ledger, &[save, load]), [1, 2]);
    assert_eq!(ids(ledger, &[load, "Drafts are saved every minute"]), [2, 1]);
    assert_eq!(ids(ledger, &[purge, save]), [3, 1]);
    assert_eq!(ids(ledger, &[purge, save, load]), [3, 1, 2]);
}

#[test]
fn the_authors_own_numbers_win() {
    assert_eq!(ids(&mut Ledger::default(), &["AC4: It saves", "AC7: It loads"]), [4, 7]);
}

#[test]
fn a_removed_id_is_not_given_to_a_lookalike() {
    let ledger = &mut Ledger::default();
    ids(ledger, &["An admin exports all orders", "Guests get a 403"]);
    ids(ledger, &["Guests get a 403"]);
    assert_eq!(ids(ledger, &["An admin deletes all orders", "Guests get a 403"]), [3, 2]);
}
