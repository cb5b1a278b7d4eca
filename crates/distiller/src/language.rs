//! The register of languages.

#[cfg(feature = "c")]
mod c;
#[cfg(any(feature = "c", feature = "cpp"))]
mod c_family;
#[cfg(any(feature = "c", feature = "cpp"))]
mod c_macros;
#[cfg(feature = "cpp")]
mod cpp;
#[cfg(feature = "csharp")]
mod csharp;
#[cfg(any(feature = "c", feature = "cpp", feature = "csharp", feature = "swift"))]
mod directives;
#[cfg(any(feature = "javascript", feature = "typescript"))]
mod ecmascript;
#[cfg(feature = "go")]
mod go;
#[cfg(feature = "java")]
mod java;
#[cfg(feature = "javascript")]
mod javascript;
#[cfg(feature = "kotlin")]
mod kotlin;
#[cfg(feature = "php")]
mod php;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "ruby")]
mod ruby;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "rust")]
mod rust_scan;
#[cfg(feature = "swift")]
mod swift;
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
    Python if "python" => python::PYTHON,
    Go if "go" => go::GO,
    Java if "java" => java::JAVA,
    CSharp if "csharp" => csharp::CSHARP,
    Kotlin if "kotlin" => kotlin::KOTLIN,
    Cpp if "cpp" => cpp::CPP,
    C if "c" => c::C,
    Ruby if "ruby" => ruby::RUBY,
    Php if "php" => php::PHP,
    Swift if "swift" => swift::SWIFT,
}

impl Language {
    /// The language that the extension of `path` stands for, in upper or lower case. A `.h` file
    /// counts as C++, whose grammar reads C headers too, unless only the `c` feature is on.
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
