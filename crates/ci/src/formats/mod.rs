//! The files that a verdict can be written as. Each has one file, and one arm in [`Format::render`].

mod attestation;
mod code_quality;
mod identity;
mod junit;
mod sarif;

use crate::report::Report;

/// A kind of file that holds a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The verdict for people.
    Markdown,
    /// A JUnit report, which has a failure exactly when the change is blocked.
    Junit,
    /// A SARIF 2.1.0 log of the entries.
    Sarif,
    /// GitLab's Code Quality report of the entries.
    CodeQuality,
    /// An unsigned in-toto statement about the commit, on one line.
    Attestation,
}

impl Format {
    /// The content of the file. The same report always gives the same text.
    pub fn render(self, report: &Report) -> String {
        let text = match self {
            Self::Markdown => report.markdown.clone(),
            Self::Junit => junit::render(report),
            Self::Sarif => sarif::render(report),
            Self::CodeQuality => code_quality::render(report),
            Self::Attestation => attestation::render(report),
        };
        format!("{}\n", text.trim_end())
    }
}
