//! Where a push really ends.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;

pub(super) fn push(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let git = &judge.context.git;
    let mut refspecs = call.operands.get(1..).unwrap_or_default().to_vec();
    if refspecs.is_empty() {
        refspecs = match (git.push_default.as_deref(), &git.upstream) {
            _ if !git.push_refspecs.is_empty() => git.push_refspecs.clone(),
            (Some("matching"), _) => vec![":".to_owned()],
            (Some("current"), _) | (_, None) => vec!["HEAD:HEAD".to_owned()],
            (_, Some(upstream)) => vec!["HEAD:HEAD".to_owned(), format!("HEAD:{upstream}")],
        };
    } else if call.operands.iter().any(|word| word == "HEAD:HEAD") {
        judge.raise(rule::OTHER_BRANCH, "HEAD:HEAD");
    }
    for refspec in &refspecs {
        if !judge.spend(20 * judge.heads.len()) {
            return;
        }
        let shown = if call.operands.len() > 1 { refspec } else { call.name };
        for destination in destinations(judge, refspec) {
            match short(&destination) {
                branch if git.is_base(branch) || branch.contains('*') => {
                    judge.raise(rule::PUSH_TO_BASE, shown)
                }
                _ if refspec.starts_with(['+', ':']) => judge.raise(rule::FORCE_PUSH, shown),
                branch if git.is_own(branch) => {}
                branch => judge.raise(rule::OTHER_BRANCH, branch),
            }
        }
    }
    call.operands.iter().take(1).for_each(|remote| super::git::remote(judge, remote, state));
}

/// The refs that `refspec` may update. With no `:`, the configuration has a say.
fn destinations(judge: &Judge<'_>, refspec: &str) -> Vec<String> {
    let git = &judge.context.git;
    let named = |name: &str| match name {
        "HEAD" | "@" if !judge.heads.is_empty() => judge.heads.clone(),
        "" => vec!["*".to_owned()],
        _ => vec![name.to_owned()],
    };
    let refspec = refspec.trim_start_matches('+');
    if let Some((_, destination)) = refspec.rsplit_once(':') {
        return named(destination);
    }
    let mut destinations = named(refspec);
    let configured =
        git.push_refspecs.iter().filter_map(|it| it.trim_start_matches('+').split_once(':'));
    let is_source =
        |from: &str| from == "HEAD" || from.contains('*') || short(from) == short(refspec);
    destinations
        .extend(configured.filter(|(from, _)| is_source(from)).map(|(_, to)| to.to_owned()));
    if matches!(git.push_default.as_deref(), Some("upstream" | "tracking")) {
        destinations.extend(git.upstream.clone());
    }
    destinations
}

fn short(reference: &str) -> &str {
    reference.strip_prefix("refs/heads/").or(reference.strip_prefix("heads/")).unwrap_or(reference)
}
