//! `gh` and `glab`, when they only read.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::variables::lists;
use crate::{names, rule};

/// The token goes to the host that a command names, so only these may be named.
const PUBLIC_FORGES: &[&str] = &["https://github.com/", "https://gitlab.com/"];
const FIELDS: &str = "-f --raw-field -F --field";
const HEADERS: &str = "accept:* x-github-api-version:*";
const SECRET_PATHS: &str =
    "secret* variables token* keys hooks triggers runners integrations secure";

pub(super) fn read(judge: &mut Judge<'_>, call: &Call<'_>, _: &mut CallState) {
    let repositories = call.values("-R --repo").chain(
        call.operands.iter().map(String::as_str).filter(|_| call.name.ends_with("repo view")),
    );
    let names_host = |it: &&str| it.split('/').next().is_some_and(|top| top.contains(['.', ':']));
    let addresses = call.operands.iter().map(String::as_str).filter(|it| it.contains("://"));
    for address in repositories.filter(names_host).chain(addresses) {
        if !PUBLIC_FORGES.iter().any(|forge| address.starts_with(forge)) {
            judge.raise(rule::NETWORK, address);
        }
    }
    for filter in call.values("-q --jq").filter(|it| !super::scripts::only_filters(it)) {
        judge.raise(rule::INLINE_CODE, filter);
    }
}

/// With a field and no method, the request is a POST. A GraphQL query is one too, but only reads.
pub(super) fn api(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let is_graphql = call.operands == ["graphql"];
    let is_query = is_graphql && !call.values(FIELDS).any(|it| it.contains("mutation"));
    let default = if call.has(FIELDS) && !is_query { "POST" } else { "GET" };
    // A value that starts with `@` is read from a file, which may hold anything.
    for field in call.values("-F --field").filter(|it| it.contains("=@")) {
        judge.raise(rule::UNKNOWN_VALUE, field);
    }
    if !call.values("-X --method").last().unwrap_or(default).eq_ignore_ascii_case("GET") {
        judge.raise(rule::MAY_WRITE_FORGE, call.name);
    }
    // Another header may change the method or the host.
    for header in call.values("-H --header").filter(|it| !lists(HEADERS, &it.to_lowercase())) {
        judge.raise(rule::UNKNOWN_OPTION, header);
    }
    // What follows `/contents/` is the path of a file in the repository.
    let paths = call.operands.iter().map(|path| match path.split_once("/contents/") {
        Some((repository, file)) if !file.contains("..") => repository,
        _ => path,
    });
    // A letter or a digit needs no escape, so one that has it may hide a name.
    let hides_name = |path: &&String| {
        let codes = path.split('%').skip(1).filter_map(|rest| rest.get(..2));
        codes.flat_map(|code| u8::from_str_radix(code, 16)).any(|it| it.is_ascii_alphanumeric())
    };
    for path in call.operands.iter().filter(hides_name) {
        judge.raise(rule::UNKNOWN_VALUE, path);
    }
    let queries = call.values(FIELDS).filter(|_| is_graphql);
    for path in paths.chain(queries).filter(|path| names::has_word(path, SECRET_PATHS)) {
        judge.raise(rule::CREDENTIALS, path);
    }
    read(judge, call, state);
}
