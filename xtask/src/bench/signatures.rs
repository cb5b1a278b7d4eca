//! The signatures in source files, by parsers that pitcrew does not use.

use anyhow::{Context, Result};
use pitcrew_testkit::Project;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use serde_json::Value;
use syn::visit::{self, Visit};

use crate::{peers, workspace};

pub(crate) const TYPESCRIPT: &str = "typescript@5.9.3";
const SCRIPT: &str = "xtask/scripts/signatures.cjs";

/// Those of one file, outside function bodies.
#[derive(Default)]
pub(super) struct Signatures {
    /// Functions, methods, overloads and arrow functions, public or not.
    pub(super) functions: Vec<String>,
    /// Those that are members of a TypeScript interface or object type.
    pub(super) members: Vec<String>,
}

pub(super) fn in_typescript(project: &Project, files: &[&str]) -> Result<Vec<Signatures>> {
    let mut node = project.command("node");
    node.env("NODE_PATH", peers::node(&[TYPESCRIPT])?.join(".."));
    let printed = workspace::read(node.arg(workspace::root().join(SCRIPT)).args(files))?;
    let in_file = |mut file: Value| {
        let mut list = |key| serde_json::from_value(Value::take(&mut file[key]));
        Ok(Signatures { functions: list("functions")?, members: list("members")? })
    };
    serde_json::from_str::<Vec<Value>>(&printed)?.into_iter().map(in_file).collect()
}

/// With those in macro blocks, but not those in test modules.
pub(super) fn in_rust(project: &Project, files: &[&str]) -> Result<Vec<Signatures>> {
    let in_file = |path: &&str| {
        let mut found = Signatures::default();
        found.visit_file(&syn::parse_file(&project.read(path)).context(path.to_string())?);
        Ok(found)
    };
    files.iter().map(in_file).collect()
}

impl Signatures {
    fn add(&mut self, visibility: &syn::Visibility, signature: &syn::Signature) {
        self.functions.push(quote!(#visibility #signature).to_string());
    }

    /// Reads a macro's tokens as items or as methods. Failing that, looks in their brackets.
    fn search(&mut self, tokens: TokenStream) {
        if let Ok(items) = syn::parse2(tokens.clone()) {
            self.visit_file(&items);
        } else if let Ok(methods) = syn::parse2(quote!(impl T { #tokens })) {
            self.visit_item_impl(&methods);
        } else {
            for token in tokens {
                if let TokenTree::Group(group) = token {
                    self.search(group.stream());
                }
            }
        }
    }
}

impl Visit<'_> for Signatures {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.add(&item.vis, &item.sig);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.add(&item.vis, &item.sig);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.add(&syn::Visibility::Inherited, signature);
    }

    fn visit_block(&mut self, _: &syn::Block) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        if !call.path.is_ident("macro_rules") {
            self.search(call.tokens.clone());
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let is_for_tests = module.attrs.iter().any(|attribute| {
            let text = attribute.meta.to_token_stream().to_string().replace(' ', "");
            text == "cfg(test)" || text.starts_with("cfg(all(test,")
        });
        if !is_for_tests {
            visit::visit_item_mod(self, module);
        }
    }
}
