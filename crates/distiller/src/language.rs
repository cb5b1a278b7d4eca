//! The register of languages.

#[cfg(any(feature = "javascript", feature = "typescript"))]
mod ecmascript;
#[cfg(feature = "javascript")]
mod javascript;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "typescript")]
mod typescript;

use std::path::Path;

use crate::grammar::Grammar;

macro_rules! languages {
    ($($variant:ident if $feature:literal => $grammar:path,)*) => {
        /// A language that can be distilled. A variant exists when its Cargo feature is on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Language {$(
            #[doc = concat!("Needs the `", $feature, "` feature.")]
            #[cfg(feature = $feature)]
            $variant,
        )*}

        impl Language {
            const ALL: &[Self] = &[$(#[cfg(feature = $feature)] Self::$variant,)*];

            pub(crate) fn grammar(self) -> &'static Grammar {
                match self {$(#[cfg(feature = $feature)] Self::$variant => &$grammar,)*}
            }
        }
    };
}

languages! {
    TypeScript if "typescript" => typescript::TYPESCRIPT,
    Tsx if "typescript" => typescript::TSX,
    JavaScript if "javascript" => javascript::JAVASCRIPT,
    Rust if "rust" => rust::RUST,
}

impl Language {
    /// The language that the extension of `path` stands for, in upper or lower case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        Self::ALL.iter().copied().find(|language| {
            language.grammar().extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    }

    /// The name that opens a Markdown code fence, such as `rust` or `tsx`.
    pub fn name(self) -> &'static str {
        self.grammar().name
    }
}
