//! What a user asks of `verify`.

use std::path::PathBuf;

use pitcrew_ci::Format;

/// What a user asks of [`Project::verify`](crate::Project::verify).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// The branch or commit that the change goes into, if not the default branch.
    pub base: Option<String>,
    /// The ticket's key, or the path of its spec.
    pub ticket: Option<String>,
    /// The ticket itself, pasted.
    pub text: Option<String>,
    /// Whether a doubt blocks.
    pub strict: bool,
    /// Whether to go by the variables of a CI system, if they are set.
    pub follows_ci: bool,
    /// Whether to keep the verdict in a comment on the pull request.
    pub comment: bool,
    /// The files that shards have written, or folders of them. With these the suite is not run.
    pub parts: Vec<PathBuf>,
    /// The file to write the evidence page to.
    pub html: Option<PathBuf>,
    /// The files to write the verdict to.
    #[doc(hidden)]
    pub files: Vec<(Format, PathBuf)>,
}
