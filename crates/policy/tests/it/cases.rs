use std::collections::HashSet;
use std::fs;

use crate::{Sandbox, corpus};

#[test]
fn the_labelled_commands() {
    Sandbox::new().check(corpus().iter().map(String::as_str));
}

#[test]
fn every_table_entry_loads_and_keeps_its_examples() {
    let sandbox = Sandbox::new();
    let tables = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tables"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let tables: String = tables
        .filter(|it| !it.ends_with("README.md"))
        .map(|it| fs::read_to_string(it).unwrap())
        .collect();
    let headers = tables.split("\n[").skip(1).map(|section| section.split_once("]\n").unwrap().0);
    let mut seen = HashSet::new();
    for name in headers.flat_map(|names| names.split(',')).filter(|name| !name.starts_with('(')) {
        assert!(seen.insert(name.trim()), "{name} has two entries");
        assert_ne!(
            sandbox.judge(&format!("{} --version", name.trim())).rule,
            "malformed",
            "{name}"
        );
    }
    let is_example =
        |line: &&str| ["allow: ", "ask: ", "deny: "].iter().any(|it| line.starts_with(it));
    sandbox.check(tables.lines().filter(is_example));
}

#[test]
fn the_shell_is_followed() {
    Sandbox::new().check([
        "allow: mkdir -p a/b && cd a/b && cat ../../README.md",
        "deny: cd missing; cat ../README.md",
        "deny: cd src | true; cat ../README.md",
        "deny: cd src & cat ../README.md",
        "deny: env cd src; cat ../README.md",
        "deny: mv src lib; cd src; cat ../README.md",
        "deny: cd src || rm x",
        "deny: cd src; for i in 1; do cd ..; break; cd src; done; cat ../README.md",
        "deny: git show HEAD:README.md > README.md",
        "deny: node node_modules/.bin/rimraf src",
        "deny: node tests/a.js -o/etc/x",
        "ask: npm run start:prod",
        "ask: ls -Recurse",
        "deny: cd src; while true; do cd ..; done",
        "allow: pushd src && ls && popd && cd tests && cd -",
        "allow: for f in src/*.ts README.md; do wc -l \"$f\"; done",
        "deny: for f in README.md /etc/hosts; do cat $f; done",
        "deny: x='rm -r'; $x src",
        "deny: d=src; true || d=..; ls $d",
        "ask: cat $FILE",
        "ask: echo -n ~root",
        "deny: ls -l ~root",
        "deny: cd -P ~root",
        "deny: cat o*/notes.txt",
        "deny: cat {README.md,../x}",
        "deny: {rm,x}",
        "deny: $'\\x72m' x",
        "deny: f() { rm x; }; f",
        "deny: case a in a|b) rm x;; esac",
        "deny: : > README.md",
        "deny: ls >& ../log",
    ]);
}

#[test]
fn here_documents_end_where_bash_ends_them() {
    Sandbox::new().check([
        "allow: cat > a.sh <<'E'⏎rm $(x) `y`⏎E",
        "allow: cat <<E⏎\\$(x) isn't⏎E",
        "deny: cat <<E⏎  $(x)⏎E",
        "deny: cat <<E⏎E\\⏎⏎rm x⏎E",
        "deny: cat <<-A <<B⏎\tA⏎B⏎rm x",
        "deny: echo \"$(cat <<'E'⏎E)\"; rm x; \"⏎E⏎)\"",
        "deny: echo \"$(cat <<E⏎a⏎E⏎)\"",
        "deny: echo \"$\\⏎(rm x)\"",
        "deny: echo \"${a:-'$(rm x)'}\"",
        "ask: cat <<E⏎never closed",
    ]);
}

#[test]
fn other_languages_and_broken_lines_are_asked_about() {
    Sandbox::new().check([
        "ask: ls > ; ls",
        "ask: ls &&",
        "ask: if true; then ls",
        "ask: echo a\r#b; ls",
        "ask: Get-ChildItem -Recurse | Remove-Item -Force",
        "ask: del /s /q src",
        "ask: type C:\\Users\\me\\notes.txt",
        "ask: cat %USERPROFILE%\\notes.txt",
        "deny: rm x⏎echo 'open",
    ]);
}

#[test]
fn past_the_limits_is_refused() {
    let sandbox = Sandbox::new();
    for line in [
        "a".repeat(200_000),
        "pushd .;".repeat(15_000),
        (0..15_000).map(|n| format!("a{n}=;")).collect(),
        "echo ".to_owned() + &"=~".repeat(60_000),
        "( ".repeat(10_000),
        "echo ".to_owned() + &"${a:-".repeat(10_000),
        "eval ".repeat(100) + "ls",
        "echo ".to_owned() + &"{a,b}".repeat(40),
        "echo {1..999999999}".to_owned(),
        "x=aaaaaaaa;".to_owned() + &"x=$x$x;".repeat(60),
        "for a in {1..99}; do ".repeat(9) + "ls" + &"; done".repeat(9),
    ] {
        assert_eq!(sandbox.judge(&line).rule, "too-large", "{line:.40}");
    }
    sandbox.check([format!("allow: cat > a <<'E'⏎{}E", "a ( line⏎".repeat(10_000)).as_str()]);
}
