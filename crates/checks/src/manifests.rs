//! The packages that a manifest brings in from outside the project.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::regex;

/// Each is a name or, if it comes from elsewhere than the usual registry, `name (source)`.
/// `None` means that the file is a manifest and cannot be read.
pub(crate) fn dependencies(file_name: &str, text: &str) -> Option<BTreeSet<String>> {
    let text = text.trim_start_matches('\u{FEFF}');
    let matches = |pattern: &str| {
        regex(pattern).captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let mut found = BTreeSet::new();
    match file_name {
        _ if text.trim().is_empty() => {}
        "package.json" | "composer.json" => tables(&serde_json::from_str(text).ok()?, &mut found),
        "Cargo.toml" | "pyproject.toml" | "Pipfile" => {
            tables(&toml_edit::de::from_str(text).ok()?, &mut found)
        }
        "go.mod" => found = matches(r"(?m)^(?:require\s+|\s+)([!-~]+\.[!-~]+)\s+v[!-~]+\r?$"),
        "Gemfile" => found = matches(r#"(?m)^\s*gem\s+["']([^"']+)"#),
        "pom.xml" => found = matches(r"<dependency>(?s:.*?)<artifactId>([^<]+)"),
        "build.gradle" | "build.gradle.kts" => {
            found = matches(r#"["'][\w.-]+:([\w.-]+):[^"']+["']"#)
        }
        "setup.py" | "setup.cfg" => {
            let lists: BTreeSet<String> = matches(
                r"(?:install_requires|tests_require)\s*=\s*(\[(?:[^\[\]]|\[[^\]]*\])*|(?:\r?\n\s+.+)+)",
            );
            let items = lists.iter().flat_map(|list| {
                if list.starts_with('[') {
                    list.split(['"', '\'']).skip(1).step_by(2).collect::<Vec<_>>()
                } else {
                    list.lines().collect()
                }
            });
            found = items.filter_map(requirement).collect();
        }
        name if is_requirements(name) => found = text.lines().filter_map(requirement).collect(),
        _ => {}
    }
    Some(found)
}

fn tables(value: &Value, found: &mut BTreeSet<String>) {
    for (key, value) in value.as_object().into_iter().flatten() {
        let key = key.to_lowercase();
        let lists = key.ends_with("dependencies")
            || ["require", "require-dev", "dependency-groups", "dev-packages", "crates-io"]
                .contains(&key.as_str());
        if lists { entries(value, found) } else { tables(value, found) }
    }
}

fn entries(list: &Value, found: &mut BTreeSet<String>) {
    found.extend(list.as_array().into_iter().flatten().filter_map(|it| requirement(it.as_str()?)));
    for (name, spec) in list.as_object().into_iter().flatten() {
        let text = spec.as_str().unwrap_or_default();
        let is_ours = spec["path"].is_string()
            || spec["workspace"] == true
            || ["workspace:", "file:", "link:", "catalog:"].iter().any(|it| text.starts_with(it));
        let source = spec["git"]
            .as_str()
            .or(spec["url"].as_str())
            .or(Some(text).filter(|it| it.contains([':', '/'])));
        let name = spec["package"].as_str().unwrap_or(name);
        match source {
            _ if spec.is_array() => entries(spec, found),
            _ if is_ours || name == "python" || name == "php" => {}
            Some(source) => _ = found.insert(format!("{name} ({source})")),
            None => _ = found.insert(name.to_owned()),
        }
    }
}

/// The package in a line such as `Flask[async]>=3`.
fn requirement(line: &str) -> Option<String> {
    let line = line.split(" #").next()?.trim();
    if line.contains("://") && !line.starts_with('#') {
        return Some(line.to_owned());
    }
    let name = line.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next()?;
    name.starts_with(char::is_alphanumeric).then(|| name.to_owned())
}

pub(crate) fn is_manifest(file_name: &str) -> bool {
    let names = [
        "package.json",
        "composer.json",
        "Cargo.toml",
        "pyproject.toml",
        "Pipfile",
        "setup.py",
        "setup.cfg",
        "go.mod",
        "Gemfile",
        "pom.xml",
    ];
    names.contains(&file_name)
        || file_name.starts_with("build.gradle")
        || is_requirements(file_name)
}

fn is_requirements(file_name: &str) -> bool {
    file_name.contains("requirements")
        && (file_name.ends_with(".txt") || file_name.ends_with(".in"))
}
