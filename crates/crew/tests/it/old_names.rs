//! A program that uses the names of the first release still builds and runs.

use pitcrew_crew::{AgentKind, Board, Order};

use crate::{open, shop};

#[allow(unused_imports, reason = "that they can be imported is what is tested")]
use pitcrew_crew::{
    Answered, Catalogue, Choices, Errand, Listing, Onboarded, Results, Reviewing, Runs, Served,
    Shift, ShiftReport, Shown, Survey,
};

#[tokio::test]
async fn the_old_names_stand_for_the_same_types() {
    let project = shop(&[]);
    let mut order = Order::for_agent(AgentKind::Developer);
    order.ticket = Some("SHOP-1".into());
    open(&project).work(order).await.unwrap();
    let board: Board = open(&project).status(None).await.unwrap();
    assert!(board.to_string().contains("planned"), "{board}");
}
