//! A hook that is a program of its own.

use super::Format;
use crate::System;
use crate::install::our_hook;

/// A hook's script that only runs one line of ours.
pub(crate) struct Script {
    pub(crate) system: System,
    pub(crate) line: String,
}

const SHELL: &str = "#!/bin/sh\nexec ";
const POWERSHELL: &str = "[Console]::In.ReadToEnd() | & ";

impl Format for Script {
    fn put(&self, text: &str) -> Result<String, String> {
        if !text.trim().is_empty() && words(text).is_none() {
            return Err("it is a hook of your own, and there is room for only one".to_owned());
        }
        Ok(format!(
            "{}{}\n",
            if self.system == System::Windows { POWERSHELL } else { SHELL },
            self.line
        ))
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        Ok(if words(text).is_some() { "" } else { text }.to_owned())
    }

    fn hooks(&self, text: &str) -> Result<Vec<Option<Vec<String>>>, String> {
        Ok(vec![words(text)])
    }

    fn is_program(&self) -> bool {
        true
    }
}

fn words(text: &str) -> Option<Vec<String>> {
    let line = text.strip_prefix(SHELL).or(text.strip_prefix(POWERSHELL))?.trim();
    our_hook(line).filter(|_| !line.contains('\n'))
}
