//! Real test runners, with dependencies from their registries, fetched and run confined.

use std::path::Path;

use anyhow::{Result, ensure};
use pitcrew_testkit::Project;
use serde_json::Value;

use super::TICKET;
use crate::peers::command;
use crate::workspace;

/// A project whose one test uses a dependency, fails to write outside, and sees no token.
struct Case {
    files: &'static [(&'static str, &'static str)],
    /// Makes its lockfile.
    lock: &'static [&'static str],
    command: &'static str,
    success: &'static str,
}

const CASES: &[Case] = &[
    Case {
        files: &[
            (
                "Cargo.toml",
                "[package]\nname = 'shop'\nedition = '2021'\n[dependencies]\nitoa = '=1.0.15'",
            ),
            (
                "src/lib.rs",
                r#"#[test] fn confined() {
                assert_eq!(itoa::Buffer::new().format(7), "7");
                for path in ["../project/x", "../project/.git/x", "../home/x"] { std::fs::write(path, "").unwrap_err(); }
                std::env::var("GITHUB_TOKEN").unwrap_err();
            }"#,
            ),
        ],
        lock: &["cargo", "generate-lockfile"],
        command: "cargo test",
        success: "1 passed",
    },
    Case {
        files: &[
            (
                "package.json",
                r#"{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3.2.4"}}"#,
            ),
            (
                "a.test.js",
                r#"import {expect, test} from 'vitest'; import fs from 'node:fs'
            test('confined', () => {
                for (const path of ['../project/x', '../project/.git/x', '../home/x'])
                    expect(() => fs.writeFileSync(path, '')).toThrow('EACCES')
                expect(process.env.GITHUB_TOKEN).toBeUndefined()
            })"#,
            ),
        ],
        lock: &["npm", "install", "--package-lock-only", "--no-audit"],
        command: "npm test",
        success: "1 passed",
    },
    Case {
        files: &[
            ("requirements.txt", "pytest==8.4.2\nsix==1.17.0\n"),
            (
                "test_a.py",
                "import os, pytest, six\n\
                @pytest.mark.parametrize('path', ['../project/x', '../project/.git/x', '../home/x'])\n\
                def test_confined(path, tmp_path):\n    \
                    pytest.raises(PermissionError, open, path, 'w')\n    \
                    assert six.PY3 and 'GITHUB_TOKEN' not in os.environ\n",
            ),
        ],
        lock: &["true"],
        command: "pytest -q",
        success: "3 passed",
    },
];

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    for case in CASES {
        let project = Project::new(case.files);
        workspace::run(command(&project, case.lock[0].as_ref()).args(&case.lock[1..]))?;
        project.commit(&[(".tickets/SHOP-1.md", TICKET)]);
        workspace::read(command(&project, pitcrew).args(["do", "SHOP-1"]))?;
        let output = command(&project, pitcrew)
            .args(["exec", "SHOP-1", "--json", "--", case.command])
            .output()?;
        let report: Value = serde_json::from_slice(&output.stdout)?;
        let has_passed =
            report["output"]["tail"].as_str().is_some_and(|tail| tail.contains(case.success));
        ensure!(
            has_passed && report["status"] == "passed" && report["setup_failure"].is_null(),
            "{report:#}"
        );
        println!("{}: {}, confined by {}", case.command, case.success, report["confinement"]);
    }
    Ok(())
}
