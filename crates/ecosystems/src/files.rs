use pitcrew_agent_core::RepoPath;

/// The files of a project, which the caller reads for us.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    paths: &'a [RepoPath],
    read: &'a dyn Fn(&str) -> Option<String>,
}

impl<'a> Files<'a> {
    /// `paths` must be sorted. `read` gives the text of one of them.
    pub fn new(paths: &'a [RepoPath], read: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { paths, read }
    }

    /// Every file, in order.
    pub fn paths(&self) -> &'a [RepoPath] {
        self.paths
    }

    /// Whether the project has a file at `path`.
    pub fn has(&self, path: &str) -> bool {
        self.paths.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    /// The text of the file at `path`, if there is one.
    pub fn read(&self, path: &str) -> Option<String> {
        self.has(path).then(|| (self.read)(path))?
    }
}
