//! Specs in, tickets out.

use std::fs;
use std::path::Path;

use pitcrew_agent_core::Ticket;
use pitcrew_downstream::Specs;
use pitcrew_storage::Root;
use tempfile::TempDir;

const SPEC_KIT: &str = "# Feature Specification: Coupons

### User Story 1 - Redeem (Priority: P1)

**Acceptance Scenarios**:

1. **Given** a cart, **When** I redeem TEN,
   **Then** it costs 1800
1a. **Given** no cart, **When** I redeem, **Then** it fails

### User Story 2 - Remove (Priority: P2)

**Independent Test**: Remove one.
**Acceptance Scenarios**:

1. **Given** a coupon, **When** I remove it, **Then** the price is back

### Edge Cases

- What happens when it has expired?

### Functional Requirements

- **FR-001**: System MUST store coupons
";
const KIRO: &str = "# Requirements Document

### Requirement 1

**User Story:** As a buyer, I want coupons.

#### Acceptance Criteria

1. WHEN a coupon is redeemed THE SYSTEM SHALL lower the price
2. IF it has expired THEN THE SYSTEM SHALL refuse it
   - and say why
";
const BUGFIX: &str = "# Bugfix Requirements Document

### Current Behavior (Defect)

1.1 WHEN the cart is empty THEN the system crashes

### Expected Behavior (Correct)

2.1 WHEN the cart is empty THEN the system SHALL give 0
2.2 WHEN it is null THEN the system SHALL refuse it

### Unchanged Behavior (Regression Prevention)

3.1 WHEN it has items THEN the system SHALL CONTINUE TO add them
";
const OPENSPEC: &str = "## REMOVED Requirements

### Requirement: Vouchers

#### Scenario: Print
- **WHEN** a voucher is sold
- **THEN** it is printed

## ADDED Requirements

### Requirement: Coupons
The shop SHALL take coupons.

#### Scenario: Redeem
- **WHEN** TEN is redeemed
- **THEN** the cart costs 1800
";
const FEATURE: &str = r#"@cart
Feature: Coupons
  Background:
    Given a shop

  # Scenario: Left out
  Scenario: Import
    Given the file:
      """
      Scenario: Only data
      """
    Then it is read

  Rule: Rates
    Scenario Outline: Rate
      Then <code> takes <off>
      Examples:
        | code | off |
        | TEN  | 10  |
"#;

fn project(files: &[(&str, &str)]) -> (TempDir, Specs) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let specs = Specs::new(Root::open(folder.path()).unwrap());
    (folder, specs)
}

fn read(files: &[(&str, &str)], path: &str) -> Result<Ticket, String> {
    let (_folder, specs) = project(files);
    specs.read(Path::new(path)).map(Option::unwrap).map_err(|error| error.to_string())
}

/// Also reads the file as an editor on Windows saves it.
#[track_caller]
fn check(path: &str, text: &str, title: &str, criteria: &[&str]) {
    for text in [text.to_owned(), format!("\u{FEFF}\r\n{}", text.replace('\n', "\r\n"))] {
        let ticket = read(&[(path, &text)], path).unwrap();
        assert_eq!(ticket.title, title);
        assert_eq!(ticket.spec_criteria.unwrap(), criteria);
    }
}

#[test]
fn spec_kit_gives_its_scenarios_or_else_its_requirements() {
    let scenarios = [
        "Given a cart, When I redeem TEN, Then it costs 1800",
        "Given no cart, When I redeem, Then it fails",
        "Given a coupon, When I remove it, Then the price is back",
    ];
    check("specs/001-coupons/spec.md", SPEC_KIT, "Coupons", &scenarios);
    check(
        "specs/002-tax/spec.md",
        "# Tax\n\nText.\n- **FR-001**: It adds tax",
        "Tax",
        &["It adds tax"],
    );
}

#[test]
fn kiro_gives_its_numbered_statements_in_any_language() {
    let statements = [
        "WHEN a coupon is redeemed THE SYSTEM SHALL lower the price",
        "IF it has expired THEN THE SYSTEM SHALL refuse it; and say why",
    ];
    for text in [KIRO, &KIRO.replace("Acceptance Criteria", "Kriterien")] {
        check(".kiro/specs/cart-coupons/requirements.md", text, "cart coupons", &statements);
    }
    let wanted = [
        "WHEN the cart is empty THEN the system SHALL give 0",
        "WHEN it is null THEN the system SHALL refuse it",
        "WHEN it has items THEN the system SHALL CONTINUE TO add them",
    ];
    check(".kiro/specs/empty/bugfix.md", BUGFIX, "empty", &wanted);
}

#[test]
fn an_openspec_change_gives_the_scenarios_that_it_adds_to_each_capability() {
    let redeem = "Redeem: WHEN TEN is redeemed; THEN the cart costs 1800";
    check("openspec/changes/a/specs/cart/spec.md", OPENSPEC, "cart", &[redeem]);

    let files = [
        ("openspec/changes/add-coupons/proposal.md", "## Why\nBuyers ask for them."),
        ("openspec/changes/add-coupons/tasks.md", "- [ ] Write it"),
        ("openspec/changes/add-coupons/specs/cart/spec.md", OPENSPEC),
        ("openspec/changes/add-coupons/specs/till/spec.md", &OPENSPEC.replace("ADDED", "MODIFIED")),
    ];
    let change = read(&files, "openspec/changes/add-coupons").unwrap();
    assert_eq!(change.title, "add coupons");
    assert!(change.words().contains("Buyers ask for them."));
    assert_eq!(change.spec_criteria.unwrap(), [redeem, redeem]);
}

#[test]
fn a_feature_file_gives_its_scenarios() {
    let scenarios = [
        "Import: Given the file: `Scenario: Only data`; Then it is read",
        "Rate: Then <code> takes <off>; Examples: | code | off |; | TEN | 10 |",
    ];
    check("features/coupons.feature", FEATURE, "Coupons", &scenarios);
    let german = "# language: de\nFunktionalität: Rabatt\n Szenario: Zehn\n  Dann kostet es 9";
    check("rabatt.feature", german, "Rabatt", &["Zehn: Dann kostet es 9"]);
}

#[test]
fn the_key_depends_on_the_path_alone_and_finds_the_spec_again() {
    let files = [("specs/001-coupons/spec.md", SPEC_KIT), ("specs/002-tax/spec.md", SPEC_KIT)];
    let key = |path: &str| read(&files, path).unwrap().key;
    for path in ["specs/001-coupons/spec.md", "./specs/002-tax/../001-coupons/"] {
        assert_eq!(key(path).as_str(), "SPEC-71665246");
    }
    let (_folder, specs) = project(&files);
    let found = specs.find(&key("specs/002-tax")).unwrap().unwrap();
    assert_eq!(found.origin, "specs/002-tax/spec.md");

    assert_eq!(
        read(&[(".tickets/SHOP-1.md", "# A")], ".tickets/SHOP-1.md").unwrap().key.as_str(),
        "SHOP-1"
    );
}

#[test]
fn errors_name_the_cause_and_the_fix() {
    for (file, text, path, wanted) in [
        ("specs/a/spec.md", SPEC_KIT, "specs", "Name one of the specs in it: specs/a/spec.md."),
        ("a.rs", "fn a() {}", "a.rs", "Name a .md or a .feature file"),
        ("a.md", "\n", "a.md", "it is empty"),
        ("a.md", &"a".repeat(1 << 21), "a.md", "larger than the limit"),
        ("a.md", "# A", "..", "leads outside"),
        ("a.feature", "Scenario: A", "a.feature", "no line such as `Feature:"),
        ("a.feature", "Feature: A\n\"\"\"", "a.feature", "starts on line 2 never ends"),
        ("a.feature", "# language: tlh\nA: B", "a.feature", "Write its keywords in en, "),
    ] {
        crate::assert_has(&read(&[(file, text)], path).unwrap_err(), &[wanted]);
    }
}
