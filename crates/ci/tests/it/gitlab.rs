use pitcrew_ci::CiJob;

use crate::{BASE, HEAD, MERGE, commits, detect};

const TARGET: &str = "4444444444444444444444444444444444444444";

fn merge_request(more: &[(&str, &str)]) -> CiJob {
    let variables = [
        ("GITLAB_CI", "true"),
        ("CI_COMMIT_SHA", HEAD),
        ("CI_PROJECT_PATH", "acme/web/shop"),
        ("CI_MERGE_REQUEST_IID", "7"),
        ("CI_MERGE_REQUEST_EVENT_TYPE", "detached"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", BASE),
        ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", ""),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", ""),
        ("CI_MERGE_REQUEST_LABELS", "bug,pitcrew-waive"),
    ];
    detect(&[&variables, more].concat()).unwrap().unwrap()
}

#[test]
fn each_kind_of_merge_request_pipeline_has_its_head_and_base() {
    let detached = merge_request(&[]);
    assert_eq!(commits(&detached), [Some(BASE), Some(HEAD), Some(HEAD)]);
    assert_eq!((detached.pull, detached.labels.join(" ")), (Some(7), "bug pitcrew-waive".into()));

    let merged = |kind| {
        merge_request(&[
            ("CI_MERGE_REQUEST_EVENT_TYPE", kind),
            ("CI_COMMIT_SHA", MERGE),
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", HEAD),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", TARGET),
        ])
    };
    assert_eq!(commits(&merged("merged_result")), [Some(TARGET), Some(HEAD), Some(MERGE)]);
    assert_eq!(commits(&merged("merge_train")), [Some(TARGET), Some(MERGE), Some(MERGE)]);
}

#[test]
fn only_a_push_to_the_default_branch_is_compared_with_what_was_there_before() {
    let job = |branch| {
        merge_request(&[
            ("CI_MERGE_REQUEST_IID", ""),
            ("CI_COMMIT_BRANCH", branch),
            ("CI_DEFAULT_BRANCH", "main"),
            ("CI_COMMIT_BEFORE_SHA", BASE),
        ])
    };
    assert_eq!(commits(&job("main")), [Some(BASE), Some(HEAD), Some(HEAD)]);
    assert_eq!((job("tax").base_commit, job("tax").base_branch), (None, Some("main".to_owned())));
}

#[test]
fn one_keyword_closes_a_list_and_a_number_that_was_cut_is_left_out() {
    let description = "Implements issues #1, other/shop#2 and \
        https://gitlab.example/acme/web/shop/-/issues/3. See #4. Closes #12";
    let job = merge_request(&[
        ("CI_MERGE_REQUEST_DESCRIPTION", description),
        ("CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED", "true"),
    ]);
    assert_eq!(job.closed_issues(), [1, 3]);
}

#[test]
fn no_text_folds_the_log() {
    assert_eq!(
        merge_request(&[]).as_text("\x1b[0Ksection_\0start:1:a[collapsed=true]\r\x1b[0Kb"),
        "[0Ksection_start :1:a[collapsed=true]\n[0Kb"
    );
}
