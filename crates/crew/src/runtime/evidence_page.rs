//! The HTML that `report` and `verify --html` share. A page is one file, asks for nothing over the
//! network, and runs no script.

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{secret, template};
use pitcrew_matrix_loop::Explained;

/// The part of a page that is about one change: what blocks it, its evidence, and its diff.
pub(crate) fn of_change(change: &Explained) -> String {
    render(template!("page/change.html"), value(change))
}

/// The page of `verify`, which is about one branch of `project`.
pub(crate) fn of_branch(project: &str, change: &Explained) -> String {
    let context =
        context! { project, change => of_change(change), verdict => value(&change.verdict) };
    whole(project, &render(template!("page/branch.html"), context))
}

/// A whole page around the HTML `body`.
pub(crate) fn whole(project: &str, body: &str) -> String {
    let context = context! { project, body, style => template!("page/style.css") };
    secret::redact_certain(&render(template!("page/frame.html"), context)).into_owned()
}
