//! Holds every file that `verify` writes against the schema of its format's makers.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::shop::{Change, Shop};
use crate::{peers, repositories, workspace};

const VALIDATORS: &[&str] = &[
    "check-jsonschema==0.39.0",
    // Without it, the validator takes any text for a URI.
    "rfc3986-validator==0.1.1",
    "xmlschema==4.3.2",
    "in-toto-attestation==0.9.3",
];

/// A schema's repository, its commit, and its file there.
type Source = (&'static str, &'static str, &'static str);

const SARIF: Source = (
    "oasis-tcs/sarif-spec",
    "e0583813964ec43cea53b6b531b402866095ed1f",
    "sarif-2.1/schema/sarif-schema-2.1.0.json",
);
/// JUnit's XML has no standard. This is the schema by which Jenkins accepts or refuses a report.
const JUNIT: Source = (
    "jenkinsci/xunit-plugin",
    "8c515de2804b3fd591a3b0f1ff8908a1b1a41887",
    "src/main/resources/org/jenkinsci/plugins/xunit/types/model/xsd/junit-10.xsd",
);
/// It describes one item of the report.
const CODE_QUALITY: Source = (
    "gitlabhq/gitlabhq",
    "33827e3a534757eead42e6c17460564c49ff1c3a",
    "app/validators/json_schemas/codeclimate.json",
);

const FORMATS: [&str; 5] = ["markdown", "junit", "sarif", "code-quality", "attestation"];

pub(super) fn match_their_schemas(pitcrew: &Path) -> Result<()> {
    for (change, code) in [(Change::Passing, 0), (Change::Blocked, 1), (Change::Hostile, 1)] {
        check(pitcrew, &Shop::new(change), code).with_context(|| format!("{change:?}"))?;
    }
    Ok(())
}

fn check(pitcrew: &Path, shop: &Shop, code: i32) -> Result<()> {
    let project = &shop.project;
    let file = |format: &str| project.beside(format);
    let mut verify = project.command(pitcrew);
    verify.arg("verify").args(FORMATS.map(|it| format!("--{it}={}", file(it).display())));
    let output = verify.output()?;
    ensure!(output.status.code() == Some(code), "verify did not end with {code}: {output:?}");

    let bin = peers::python(VALIDATORS)?;
    let validate = |program: &str, arguments: &[&Path]| {
        let output = project.command(bin.join(program)).args(arguments).output()?;
        ensure!(output.status.success(), "{program} refuses {arguments:?}: {output:?}");
        Ok(())
    };
    let validate_json = |source, file: &Path| {
        validate("check-jsonschema", &["--schemafile".as_ref(), &schema(source)?, file])
    };
    validate(
        "python",
        &[&workspace::root().join("xtask/scripts/ci/statement.py"), &file("attestation")],
    )?;
    validate("xmlschema-validate", &["--schema".as_ref(), &schema(JUNIT)?, &file("junit")])?;
    validate_json(SARIF, &file("sarif"))?;
    let items: Vec<Value> = serde_json::from_slice(&fs::read(file("code-quality"))?)?;
    for item in &items {
        fs::write(file("item"), item.to_string())?;
        validate_json(CODE_QUALITY, &file("item"))?;
    }

    // A file that says nothing would be valid too.
    for (format, sign_of_block) in [
        ("markdown", "What blocks"),
        ("junit", "<failure"),
        ("sarif", r#""level": "error""#),
        ("code-quality", r#""severity": "blocker""#),
        ("attestation", r#""result":"FAILED""#),
    ] {
        let text = fs::read_to_string(file(format))?;
        ensure!(
            text.contains(sign_of_block) == (code == 1),
            "{format} has another verdict: {text}"
        );
    }
    Ok(())
}

fn schema((repository, commit, path): Source) -> Result<PathBuf> {
    Ok(repositories::files(repository, commit, &[path])?.join(path))
}
