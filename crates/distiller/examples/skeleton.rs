//! Prints the skeleton of each file named, then on stderr how much smaller they came out.
//!
//! ```text
//! cargo run -p pitcrew-distiller --example skeleton -- src/*.rs README.md
//! ```

use std::{
    env, fs,
    io::{self, Write},
    path::PathBuf,
};

use pitcrew_distiller::{Distiller, Language, TreeSitter, excerpt};

fn main() -> io::Result<()> {
    let distiller = TreeSitter::default();
    let mut read = 0;
    let mut written = 0;
    for path in env::args_os().skip(1).map(PathBuf::from) {
        let source = fs::read_to_string(&path)?;
        let text = match Language::from_path(&path).map(|lang| distiller.distill(lang, &source)) {
            Some(Ok(skeleton)) => skeleton.text,
            Some(Err(error)) => format!("[no skeleton: {error}]\n{}", excerpt(&path, &source)),
            None => excerpt(&path, &source),
        };
        writeln!(io::stdout(), "==> {}\n{text}", path.display())?;
        read += source.len();
        written += text.len();
    }
    let percent = 100.0 * written as f64 / read.max(1) as f64;
    writeln!(io::stderr(), "{read} bytes in, {written} bytes out: {percent:.1}%")
}
