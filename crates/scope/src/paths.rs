//! From paths as people write them to the project's files.

use pitcrew_agent_core::RepoPath;

use crate::Found;
use crate::mentions::Place;

/// A name that fits more files than this, such as `index.ts`, names none.
pub(crate) const MAX_NAMESAKES: usize = 3;
const MAX_FOLDER_FILES: usize = 8;

pub(crate) fn find_files(files: &[RepoPath], places: &[Place], found: &mut Found) {
    for place in places {
        let path = place.path.as_str();
        // Of `/home/ci/shop/src/cart.rs`, some tail is ours. The bare name alone proves nothing.
        let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let is_ours =
            place.absolute && !path.contains("node_modules/") && !path.contains("/.cargo/");
        let tails = tails.filter(|tail| is_ours && tail.contains('/'));
        let exact = [path].into_iter().chain(tails).find_map(|path| {
            files.binary_search_by(|file| file.as_str().cmp(path)).ok().map(|index| &files[index])
        });
        let matches = match exact {
            Some(file) => vec![file],
            None if place.absolute => Vec::new(),
            None => files.iter().filter(|file| ends_with(file, path)).collect(),
        };
        if matches.is_empty() && !place.absolute && path.contains('/') {
            found.places.push(place.path.clone());
        }
        if matches.len() <= MAX_NAMESAKES {
            matches
                .into_iter()
                .for_each(|file| _ = found.add(file, "named in the ticket".to_owned()));
        }
    }
}

pub(crate) fn find_folders(files: &[RepoPath], places: &[Place], found: &mut Found) {
    for place in places.iter().filter(|place| !place.absolute) {
        let folder = format!("{}/", place.path);
        let start = files.partition_point(|file| file.as_str() < folder.as_str());
        let count = files[start..].partition_point(|file| file.as_str().starts_with(&folder));
        if count <= MAX_FOLDER_FILES {
            files[start..][..count]
                .iter()
                .for_each(|file| _ = found.add(file, format!("in {folder}")));
        }
    }
}

/// Whether the last components of `file` are `tail`, in any letter case.
fn ends_with(file: &RepoPath, tail: &str) -> bool {
    let split = file
        .as_str()
        .len()
        .checked_sub(tail.len())
        .and_then(|at| file.as_str().split_at_checked(at));
    split.is_some_and(|(head, end)| {
        end.eq_ignore_ascii_case(tail) && (head.is_empty() || head.ends_with('/'))
    })
}

pub(crate) fn is_test(path: &RepoPath) -> bool {
    path.is_test()
        || path
            .as_str()
            .split('/')
            .any(|folder| matches!(folder, "benches" | "benchmarks" | "examples"))
}
