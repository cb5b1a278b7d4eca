//! A file as people save it gives the clean file's result, or a message that names it.

use anyhow::{Result, ensure};
use pitcrew_testkit::Project;

use super::Trial;
use super::shop::{Said, Shop, write};

const TICKET: &str = "---\ntitle: Count the total\nlabels: [refactor]\n---\nIn `src/cart.rs`.\n\n## Done when\n- The total is 1\n- A negative price is rejected\n";
const ISSUE: &str = "{\n\"fields\": {\n\"summary\": \"Count\",\n\"description\": \"h2. Done when\\n* The total is 1\"\n}\n}\n";
const SETTINGS: &str = "{\n\"policy\": {\n\"deny\": [\"cargo bench\"]\n}\n}\n";
const CONFIG: &str = "{\n\"mcpServers\": {},\n\"projects\": {\n\"PROJECT\": {\"rulesFiles\": [\"Makefile\"]}\n}\n}\n";
const RULE: &str = "---\nglobs: src/**\nalwaysApply: false\n---\nName each constant.\n";
const AGENT: &str = "---\ntoolName: helper\ndescription: Helps.\nmaxTurns: 3\ndisallowedTools: [Bash]\n---\nBe brief.\n";
const BLUEPRINT: &str =
    "blueprint_id: bp-1\ngoal: Sell some tea\nforbidden: [secrets/]\nrequired_files: [tea.txt]\n";

/// Each file, and the call that shows how it was read.
const FORMATS: &[(&str, &str, &[&str])] = &[
    (".tickets/SHOP-1.md", TICKET, &["do", "SHOP-1", "--dry-run"]),
    (".tickets/SHOP-1.json", ISSUE, &["do", "SHOP-1", "--dry-run"]),
    (".mcp-agent.json", SETTINGS, &["check-command", "--", "cargo bench"]),
    ("../home/pitcrew/config.json", CONFIG, &["rules"]),
    (".cursor/rules/names.mdc", RULE, &["rules", "--path", "src/cart.rs"]),
    ("agents/helper.md", AGENT, &["agents", "agents", "--json"]),
    ("MATRIX_BLUEPRINT.yaml", BLUEPRINT, &["matrix", "next", "--json"]),
];

type Habit = fn(&str) -> Vec<u8>;

const HABITS: &[(&str, Habit)] = &[
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("a BOM", |text| format!("\u{FEFF}{text}").into()),
    ("UTF-16", |text| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("blank lines", |text| format!("\n{}", text.replace('\n', "\n\n")).into()),
    ("trailing blanks", |text| text.replace('\n', " \n").trim_end().into()),
    ("a trailing comma", |text| text.replace(']', ",]").replace("\n}", ",\n}").into()),
    ("capitals in keys", |text| {
        text.split_inclusive('\n').map(with_capital).collect::<String>().into()
    }),
];

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let (mut same, mut named, mut misread) = (0, 0, Vec::new());
    for &(file, text, arguments) in FORMATS {
        let read = |habit: Habit| -> Result<Said> {
            let shop = Shop::new(trial, &[("MATRIX_STANDARDS.lock", "control_files: []\n")])?;
            write(
                &shop.checkout.join(file),
                habit(&text.replace("PROJECT", &shop.checkout.to_string_lossy())),
            )?;
            shop.say(arguments).map(|said| scrubbed(said, &shop.project))
        };
        let clean = read(|text| text.into())?;
        ensure!(clean.code != Some(3), "the clean {file} gives {clean:?}");
        let name = file.rsplit('/').next().unwrap_or(file);
        for (habit, save) in HABITS {
            match read(*save)? {
                said if said == clean => same += 1,
                said if said.text.contains(name)
                    && (said.code != Some(0) || !clean.text.contains(name)) =>
                {
                    named += 1
                }
                said => misread.push(format!(
                    "{file} with {habit} gives {}\nand not {}",
                    said.text, clean.text
                )),
            }
        }
    }
    ensure!(misread.is_empty(), "{}", misread.join("\n"));
    Ok(format!("{same} files gave the clean one's result, and {named} a message that names them"))
}

fn scrubbed(said: Said, project: &Project) -> Said {
    Said { text: project.scrub(&said.text), ..said }
}

fn with_capital(line: &str) -> String {
    let start = usize::from(line.starts_with('"'));
    match line.get(start..=start).filter(|_| line.contains(": ")) {
        Some(first) => [&line[..start], &first.to_uppercase(), &line[start + 1..]].concat(),
        None => line.to_owned(),
    }
}
