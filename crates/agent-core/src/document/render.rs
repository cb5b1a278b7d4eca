//! A document as Markdown. Nothing is escaped: it is for reading, inside a fence.

use std::fmt;

use super::{Document, Line, LineKind};
use crate::text::fence;

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous = None;
        // The number of the last item at each depth.
        let mut numbers: Vec<usize> = Vec::new();
        for line in &self.lines {
            if previous.replace(line).is_some_and(|previous| !stands_close(previous, line)) {
                writeln!(f)?;
            }
            let is_in_list = matches!(line.kind, LineKind::Item { .. } | LineKind::Wrapped);
            numbers.resize(line.depth + usize::from(is_in_list), 0);
            let indent = "   ".repeat(line.depth);
            let text = emphasised(line);
            match &line.kind {
                LineKind::Heading(level) => {
                    writeln!(f, "{} {}", "#".repeat((*level).into()), line.text)?
                }
                LineKind::Paragraph | LineKind::Wrapped => writeln!(f, "{indent}{text}")?,
                LineKind::Item { ordered, checked } => {
                    numbers[line.depth] = if *ordered { numbers[line.depth] + 1 } else { 0 };
                    let marker =
                        if *ordered { format!("{}.", numbers[line.depth]) } else { "-".into() };
                    let checkbox =
                        checked.map_or("", |checked| if checked { " [x]" } else { " [ ]" });
                    writeln!(f, "{}", format!("{indent}{marker}{checkbox} {text}").trim_end())?;
                }
                LineKind::Row { header, cells } => {
                    writeln!(f, "{indent}| {} |", line.text)?;
                    if *header {
                        writeln!(f, "{indent}|{}", "---|".repeat(cells.len()))?;
                    }
                }
                LineKind::Code(language) => {
                    for code in fence(language, &line.text).lines() {
                        writeln!(f, "{indent}{code}")?;
                    }
                }
                LineKind::Rule => writeln!(f, "---")?,
            }
        }
        Ok(())
    }
}

/// Whether no blank line belongs between the two.
fn stands_close(previous: &Line, line: &Line) -> bool {
    use LineKind::{Item, Row, Wrapped};
    matches!(
        (&previous.kind, &line.kind),
        (_, Wrapped)
            | (Item { .. } | Wrapped, Item { .. })
            | (Row { .. }, Row { header: false, .. })
    ) || previous.text.starts_with('|') && line.text.starts_with('|')
}

fn emphasised(line: &Line) -> String {
    match line.text.split_at_checked(line.bold) {
        Some((bold, rest)) if !bold.is_empty() => format!("**{bold}**{rest}"),
        _ if line.italic && !line.text.is_empty() => format!("_{}_", line.text),
        _ => line.text.clone(),
    }
}
