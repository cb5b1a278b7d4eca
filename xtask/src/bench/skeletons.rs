use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pitcrew_testkit::Project;

use super::signatures::{self, Signatures};
use super::{Target, compare, whole_process};
use crate::repositories::Repository;
use crate::{peers, workspace};

const MIN_PERCENT_WHOLE: f64 = 99.5;
/// It holds for tokio. Hono is mostly types, which are never shortened.
const MAX_PERCENT_SIZE: f64 = 20.0;

type Parser = fn(&Project, &[&str]) -> Result<Vec<Signatures>>;

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let (hono, tokio) = (Repository::Hono.checkout()?, Repository::Tokio.checkout()?);
    let sources = ["src/*.ts", "src/*.tsx"];
    let met = [
        size(
            pitcrew,
            "hono's src without tests",
            &hono,
            &sources,
            signatures::in_typescript,
            None,
        )?,
        size(
            pitcrew,
            "tokio/src",
            &tokio,
            &["tokio/src/*.rs"],
            signatures::in_rust,
            Some(MAX_PERCENT_SIZE),
        )?,
        speed(pitcrew, &tokio)?,
    ];
    Ok(!met.contains(&false))
}

fn size(
    pitcrew: &Path,
    title: &str,
    project: &Project,
    patterns: &[&str],
    parser: Parser,
    max_size: Option<f64>,
) -> Result<bool> {
    let listed = project.git(&[&["ls-files"], patterns].concat());
    let files: Vec<&str> = listed.lines().filter(|file| !file.contains(".test.")).collect();
    let output = workspace::read(project.command(pitcrew).arg("distill").args(&files))?;
    let skeletons: Vec<String> = format!("\n{output}").split("\n==> ").skip(1).map(code).collect();
    let expected = parser(project, &files)?;
    let tally = |list: fn(&Signatures) -> &[String]| {
        let pairs = expected.iter().map(list).zip(&skeletons);
        let whole: usize = pairs.map(|(wanted, skeleton)| count_whole(wanted, skeleton)).sum();
        (whole, expected.iter().map(|it| list(it).len()).sum::<usize>())
    };

    let percent = |part, all| 100.0 * part as f64 / all as f64;
    let input: usize = files.iter().map(|file| project.read(file).len()).sum();
    let (whole, all) = tally(|it| &it.functions);
    let (share, size) = (percent(whole, all), percent(output.len(), input));
    let verdict = |met| if met { "met" } else { "MISSED" };
    let met = [share >= MIN_PERCENT_WHOLE, max_size.is_none_or(|max| size <= max)];
    println!("Skeletons of {title}, {} files", files.len());
    println!(
        "  {whole} of {all} signatures whole, {share:.2}%; the target of {MIN_PERCENT_WHOLE}% is {}",
        verdict(met[0])
    );
    if let (whole, all @ 1..) = tally(|it| &it.members) {
        println!("  {whole} of {all} more that are members of types");
    }
    let target = max_size.map(|max| format!("; the target of {max}% is {}", verdict(met[1])));
    println!("  {} of {input} bytes, {size:.2}%{}", output.len(), target.unwrap_or_default());
    Ok(!met.contains(&false))
}

/// `skeleton` without doc comments and white space.
fn code(skeleton: &str) -> String {
    let mut parts = skeleton.split("/** ");
    let first = parts.next().into_iter();
    let rest = parts.map(|part| part.split_once("*/").map_or(part, |(_, after)| after));
    let lines = first.chain(rest).flat_map(str::lines).filter(|line| !line.starts_with("///"));
    lines.flat_map(str::split_whitespace).collect()
}

/// A signature that a file has twice must be in its skeleton twice.
fn count_whole(signatures: &[String], skeleton: &str) -> usize {
    let mut wanted: HashMap<String, usize> = HashMap::new();
    for signature in signatures {
        *wanted.entry(code(signature)).or_default() += 1;
    }
    wanted.iter().map(|(signature, &times)| skeleton.matches(signature).count().min(times)).sum()
}

fn speed(pitcrew: &Path, tokio: &Project) -> Result<bool> {
    let beside = |name: &str, times_faster, peer: &Path, arguments: &[&str]| {
        let run = |program: &Path, arguments: &[&str]| {
            let mut command = tokio.command(program);
            whole_process(command.args(arguments).arg("tokio/src"), "", "fn spawn_blocking")
        };
        let target = Target { times_faster: Some(times_faster), peak_mib: 100.0 };
        compare(&format!("Skeletons of tokio/src, beside {name}"), target, || {
            Ok([run(pitcrew, &["distill"])?, run(peer, arguments)?])
        })
    };
    let outline = ["outline", "--items", "structure", "--view", "expanded"];
    let repomix = peers::node(&["repomix@1.19.0"])?.join("repomix");
    Ok(beside("`ast-grep outline`", 1.0 / 1.25, &ast_grep()?, &outline)?
        & beside("`repomix --compress`", 6.0, &repomix, &["--compress", "--stdout"])?)
}

/// The binary for this platform, without the Node.js launcher that would slow it down.
fn ast_grep() -> Result<PathBuf> {
    let packages = peers::node(&["@ast-grep/cli@0.51.3"])?.join("../@ast-grep");
    let mut folders = fs::read_dir(packages)?.flatten();
    let native = folders.find(|it| it.file_name().to_string_lossy().starts_with("cli-"));
    Ok(native.context("ast-grep has no binary for this platform")?.path().join("ast-grep"))
}
