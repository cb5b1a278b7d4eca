use pitcrew_router::{CriteriaHistory, Readiness};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn criteria(markdown: &str) -> Vec<String> {
    crate::readiness(&crate::ticket(markdown)).criteria.into_iter().map(|c| c.text).collect()
}

#[test]
fn every_way_to_write_two_criteria() {
    for form in [
        "## ✅ Acceptance Criteria\n- It saves\n- It loads",
        "ACCEPTANCE CRITERIA\n1. It saves\n2. It loads",
        "**Acceptance criteria**\n\nIt saves\n\nIt loads",
        "Done when:\nIt saves\nIt loads",
        "## Acceptance criteria\n-[x] It saves\n-[ ] It loads",
        "[] AC: It saves\n[] AC: It loads",
        "AC:\n- It saves\n- It loads",
        "**AC:** It saves\n- [ ] It loads",
        "AC: It saves\nAC: It loads",
        "AC: 1) It saves 2) It loads",
        "Done when:\nIt saves\nIt loads\n\nThanks, all",
        "AC1: It saves\nAC2: It loads",
        "- **AC-US4-01**: It saves\n- **AC-US4-02**: It loads",
        "Acceptance criteria: It saves\n- It loads",
        "## Akzeptanzkriterien\n- It saves\n- It loads",
        "## Acceptance criteria\n| # | Criterion |\n|-|-|\n| 1 | It saves |\n| 2 | It loads |",
        "## Tasks\n- [ ] Write it\n## Acceptance criteria\n- It saves\n- It loads\n\
         ## Definition of done\n- [ ] Code reviewed",
    ] {
        assert_eq!(criteria(form), ["It saves", "It loads"], "{form}");
    }
}

#[test]
fn a_scenario_is_one_criterion_however_it_is_laid_out() {
    for form in [
        "- Given a cart\n- When I pay\n- Then it is empty",
        "Given a cart\n\nWhen I pay\n\nThen it is empty",
        "```gherkin\nScenario: pay\n  Given a cart\n  When I pay\n  Then it is empty\n```",
    ] {
        let found = criteria(form);
        assert!(matches!(&found[..], [one] if one.contains("it is empty")), "{form}: {found:?}");
    }
}

#[test]
fn a_template_left_unfilled_has_none() {
    let template = "## Acceptance criteria\n<!-- one a line -->\n- [ ] \n- [ ] TODO: fill in\n- TBD\n- Same as SHOP-4";
    assert_eq!(criteria(template), [""; 0]);
    assert_eq!(criteria("## Criterios de aceptación\n- Todo pago queda registrado").len(), 1);
}

#[test]
fn a_ticket_with_too_many_is_refused() {
    let items: String = (0..201).map(|n| format!("- Field {n} is saved\n")).collect();
    let ticket = crate::ticket(&format!("Done when:\n{items}"));
    let error = Readiness::of(&ticket, &mut CriteriaHistory::default()).unwrap_err();
    assert!(error.to_string().contains("201"), "{error}");
}

const PARTS: &str = r"(## |\*\*|- |  |\n|\n\n|Done when:|Given |When |Then |AC1: |\||TBD|fast|é|\?|```|Expected|a ){0,40}";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn line_endings_change_nothing_and_ids_are_unique(text in PARTS) {
        let readiness = crate::readiness(&crate::ticket(&text));
        prop_assert_eq!(&readiness, &crate::readiness(&crate::ticket(&text.replace('\n', "\r\n"))));
        let ids: std::collections::HashSet<_> = readiness.criteria.iter().map(|c| c.id).collect();
        prop_assert_eq!(ids.len(), readiness.criteria.len());
    }
}
