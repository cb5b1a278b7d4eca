//! The folders and variables that tools use.
//!
//! A confined run has a home folder of its own, and cannot read the user's. The tables here say
//! what each stack's tools need in order to work there as they do in the user's checkout.

mod common;
mod hooks;
pub(crate) mod settings;

use std::path::Path;

use pitcrew_agent_core::RepoPath;

pub use self::hooks::{HOOK_MANAGERS, HookManager};
use crate::stacks::STACKS;

/// What one stack's tools keep where. In a folder's name, a `*` stands for any text.
#[non_exhaustive]
pub struct Tools {
    /// Version managers that must still find what they installed in the user's home folder.
    pub homes: &'static [ToolHome],
    /// Folders in the user's home where installers put programs and their libraries.
    pub installed_folders: &'static [&'static str],
    /// What tools have downloaded for the user, which a run uses and does not fetch again.
    pub downloads: &'static [Download],
    /// Folders in the user's home whose `bin` is on the `PATH`, and which hold credentials too.
    pub folders_with_credentials: &'static [&'static str],
    /// Settings such as a team's mirror, without which no dependency could be fetched.
    pub settings_files: &'static [HomeFile],
    /// The settings in those files that name a place which a run cannot write.
    pub dropped_settings: &'static [&'static str],
    /// Files that a run's home starts with, each with its text.
    pub home_files: &'static [(&'static str, &'static str)],
    /// Whether a variable holds a login for one of its registries, although its name does not say so.
    pub(crate) is_login_variable: fn(&str) -> bool,
    /// Files with credentials, which a variable may have moved out of the user's home.
    pub credentials_files: &'static [HomeFile],
    /// Tools look for these in every folder above a project, and fail on one that they cannot read.
    pub looked_up_files: &'static [&'static str],
    /// Files that tools look for in the same way, and that may hold a login, which a run must not
    /// get.
    pub looked_up_logins: &'static [&'static str],
    /// A project with one of these files uses a tool that must list every folder above the project.
    pub lists_folders_above: &'static [&'static str],
    /// Variables that name places which a run cannot write, or which belong to the user's checkout.
    pub dropped_variables: &'static [&'static str],
    /// Folders of a project that its tools search for a program before all others.
    pub searched_first: &'static [SearchedFirst],
    /// Variables in which a user names a mirror of the stack's registry.
    pub mirror_variables: &'static [&'static str],
    /// Variables that name a proxy to those of its tools which pass over the usual ones.
    pub proxy_variables: &'static [&'static str],
    /// Caches in a run's home that tests need, and that work in any other home too.
    pub shared_caches: &'static [&'static str],
    /// Caches like those, which only an install needs.
    pub install_caches: &'static [&'static str],
    /// Whether what its installs make still works when it is copied elsewhere with its paths corrected.
    pub(crate) is_install_movable: bool,
    /// The extensions of files that hold their own full path, and yet work anywhere.
    pub movable_extensions: &'static [&'static str],
    /// How its test commands are made to build and run nothing.
    pub(crate) ahead_builds: &'static [AheadBuild],
    /// Build folders from which a sandbox or a clean copy may start.
    pub reused_builds: &'static [ReusedBuild],
    /// Variables that every run gets.
    pub run_variables: &'static [(&'static str, Value)],
    /// Folders of a project that hold its dependencies' programs, and so go on the `PATH`.
    pub project_programs: &'static [&'static str],
    /// Folders of a run's home that go on the `PATH` after those.
    pub home_programs: &'static [&'static str],
    /// Environments in the user's checkout, which serve a sandbox that has none.
    pub environments: &'static [Environment],
    /// Patterns, as in `.gitignore`, for what tools leave in a project that ignores nothing yet.
    pub litter: &'static [&'static str],
    /// What an install leaves in a project, and which holds none of the project's own built code.
    pub dependency_folders: &'static [&'static str],
    /// For a folder of dependencies, the entries in it that an install writes last. A file that is
    /// newer than those was not left by an install, and neither was a folder without any.
    pub install_marks: &'static [(&'static str, &'static [&'static str])],
    /// The folders of dependencies that tools write again when they run, so that a copy must have its own.
    pub rewritten_folders: &'static [&'static str],
    /// For a folder of dependencies, the entries that find the project's source from their own place.
    /// A copy that borrows the folder gets its own of those, if the first one is there.
    pub self_locating: &'static [(&'static str, &'static [&'static str])],
    /// What tools keep between runs or report into, and make again when it is gone.
    pub cache_folders: &'static [&'static str],
    /// Entries by which a folder with a common name, such as `target`, is known to be a tool's build.
    pub(crate) build_marks: &'static [&'static str],
    /// Folders whose source files were written by a tool, and not by a person or a coder.
    pub generated_folders: &'static [&'static str],
    /// Gives the shell lines that have a run use the source in a folder, given its files.
    pub(crate) own_source_first: fn(&Path, &[RepoPath]) -> String,
}

/// The folder of a version manager.
pub struct ToolHome {
    /// The variable that tells the tool where its folder is.
    pub variable: &'static str,
    /// Where that is in the user's home by default.
    pub folder: &'static str,
    /// Whether a run may read all of it. If not, `installed_folders` names the parts that it may.
    pub is_readable: bool,
}

/// A folder in the user's home where a tool keeps what it has downloaded, such as browsers.
///
/// Its entries are linked into the run's home one by one. So the run finds them but cannot change
/// them, and can still download a version that the user lacks.
pub struct Download {
    /// The variable with which a user moves the folder. It is empty if there is none.
    pub variable: &'static str,
    /// Where it is by default.
    pub folder: &'static str,
    /// How far below the folder the links are: 1 for its own entries.
    pub depth: usize,
    /// Files in the folder that the tool updates, and of which the run therefore gets a copy.
    pub copied: &'static [&'static str],
    /// The extensions of files that are not linked, because the tool must write them.
    pub unlinked: &'static [&'static str],
}

/// A build folder whose tool can tell in any tree what is stale in it.
pub struct ReusedBuild {
    /// Its path from the top of the project.
    pub folder: &'static str,
    /// The file in it that shows it to be this tool's.
    pub mark: &'static str,
    /// Says how a copy gets an entry, given its path in the folder.
    pub choose: fn(&Path) -> Cloning,
    /// The folder in it below which each step of the build has a folder of its own, and the file in
    /// those that `has_fixed_path` reads.
    pub step_logs: (&'static str, &'static str),
    /// Whether such a text shows that the given path has been compiled into a library.
    pub has_fixed_path: fn(&str, &str) -> bool,
}

/// A test command that an option turns into a build.
pub(crate) struct AheadBuild {
    /// How the command begins, up to and with a blank.
    pub(crate) start: &'static str,
    pub(crate) option: &'static str,
    /// Whether the build is of use only to a run whose home has the same path.
    pub(crate) needs_common_home: bool,
}

/// How the copy of a folder gets one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cloning {
    /// It is copied, as a reflink where the file system has those.
    Copy,
    /// Both folders have the same file, which no tool may then change in place.
    HardLink,
    /// It is left out, with all that is in it.
    Skip,
}

/// A folder that a stack's tools put at the start of the `PATH` of the programs that they start.
pub struct SearchedFirst {
    /// Its path from the top of the project.
    pub folder: &'static str,
    /// A project uses those tools if it has a file of this name, in any folder.
    pub manifest: &'static str,
}

/// A file in the user's home folder.
pub struct HomeFile {
    /// Its path from there. For a folder of settings, it stands for every file in that.
    pub path: &'static str,
    /// The variable that names another folder for the file, if the tool has one.
    pub folder_variable: Option<&'static str>,
    /// Gives what a run may have of its text. Without this, the lines with credentials are left out.
    pub filter: Option<fn(&str) -> Option<String>>,
}

/// A folder in a project that holds an interpreter and its packages.
pub struct Environment {
    /// Its name.
    pub folder: &'static str,
    /// The file in it that shows it to be an environment.
    pub marker: &'static str,
    /// The folder in it that goes on the `PATH`.
    pub programs: &'static str,
}

/// The value of one of a run's variables.
#[derive(Clone, Copy)]
pub enum Value {
    /// This text.
    Text(&'static str),
    /// The path of this folder in the run's own home.
    InHome(&'static str),
    /// The same by the path that the homes of all the project's runs have in common, if they have one.
    /// Tools take a build for stale when its dependencies' sources have another path.
    InCommonHome(&'static str),
    /// The path of this folder in the run's temporary folder.
    InTemp(&'static str),
    /// What this function gives. With no answer, the variable stays as the user has it.
    Computed(fn(&Surroundings<'_>) -> Option<String>),
}

/// What the value of a run's variable may depend on.
pub struct Surroundings<'a> {
    /// The run's own home.
    pub home: &'a Path,
    /// The run's temporary folder.
    pub temp: &'a Path,
    /// The port of the proxy on its loopback, if its network is private.
    pub proxy_port: Option<u16>,
    /// How many processors it can use.
    pub processors: usize,
    /// Gives one of the user's variables, unless that may hold a credential. One that is not set is empty.
    pub variable: &'a dyn Fn(&str) -> String,
    /// Gives the full path of a folder in the user's home, if that exists.
    pub users_folder: &'a dyn Fn(&str) -> Option<String>,
}

impl Surroundings<'_> {
    /// The user's options in the variable `name`, followed by `more`.
    pub(crate) fn options(&self, name: &str, more: &str) -> String {
        format!("{} {more}", (self.variable)(name)).trim().to_owned()
    }
}

impl Tools {
    /// The base for a stack's table, so that it names only what it has.
    pub(crate) const NONE: Self = Self {
        homes: &[],
        installed_folders: &[],
        downloads: &[],
        folders_with_credentials: &[],
        settings_files: &[],
        dropped_settings: &[],
        home_files: &[],
        is_login_variable: |_| false,
        credentials_files: &[],
        looked_up_files: &[],
        looked_up_logins: &[],
        lists_folders_above: &[],
        dropped_variables: &[],
        searched_first: &[],
        mirror_variables: &[],
        proxy_variables: &[],
        shared_caches: &[],
        install_caches: &[],
        is_install_movable: false,
        movable_extensions: &[],
        ahead_builds: &[],
        reused_builds: &[],
        run_variables: &[],
        project_programs: &[],
        home_programs: &[],
        environments: &[],
        litter: &[],
        dependency_folders: &[],
        install_marks: &[],
        rewritten_folders: &[],
        self_locating: &[],
        cache_folders: &[],
        build_marks: &[],
        generated_folders: &[],
        own_source_first: |_, _| String::new(),
    };
}

impl ToolHome {
    pub(crate) const fn new(variable: &'static str, folder: &'static str) -> Self {
        Self { variable, folder, is_readable: true }
    }
}

impl Download {
    pub(crate) const fn new(variable: &'static str, folder: &'static str, depth: usize) -> Self {
        Self { variable, folder, depth, copied: &[], unlinked: &[] }
    }

    /// For a folder that no variable moves by itself.
    pub(crate) const fn at(folder: &'static str, depth: usize) -> Self {
        Self::new("", folder, depth)
    }
}

impl HomeFile {
    pub(crate) const fn at(path: &'static str) -> Self {
        Self { path, folder_variable: None, filter: None }
    }

    pub(crate) const fn moved_by(self, variable: &'static str) -> Self {
        Self { folder_variable: Some(variable), ..self }
    }

    pub(crate) const fn filtered(self, filter: fn(&str) -> Option<String>) -> Self {
        Self { filter: Some(filter), ..self }
    }
}

/// The entries of one list from every stack, as in `all(|tools| tools.litter)`.
pub fn all<T: 'static>(list: fn(&Tools) -> &'static [T]) -> impl Iterator<Item = &'static T> {
    tables().flat_map(list)
}

/// Whether the variable `name`, in upper case, holds a login for some stack's registry.
pub fn is_login_variable(name: &str) -> bool {
    tables().any(|tools| (tools.is_login_variable)(name))
}

/// Whether `name` is something that an install leaves in a project, such as `node_modules`.
pub fn is_dependency_folder(name: &str) -> bool {
    all(|tools| tools.dependency_folders).any(|pattern| matches(pattern, name))
}

/// Whether `name` is something of an install's that tools write again, such as `shop.egg-info`.
pub fn is_rewritten_folder(name: &str) -> bool {
    all(|tools| tools.rewritten_folders).any(|pattern| matches(pattern, name))
}

/// Whether `name` is a folder that tools make again when it is gone, such as `__pycache__`.
pub fn is_cache_folder(name: &str) -> bool {
    all(|tools| tools.cache_folders).any(|pattern| matches(pattern, name))
}

/// Whether the source files in a folder of this `name` were likely written by a tool.
pub fn is_generated_folder(name: &str) -> bool {
    let is_hidden = name.starts_with('.') && name != ".github";
    is_hidden || all(|tools| tools.generated_folders).any(|pattern| matches(pattern, name))
}

/// Whether `path` is dependencies, a cache or litter, which a tool makes again when it is gone.
///
/// A name that a person might choose too, such as `target` or `coverage`, is not enough. Such a
/// folder counts only by a file in it that a tool has left as its mark, which `exists` looks for.
pub fn is_made_again(path: &Path, exists: &dyn Fn(&Path) -> bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_known = is_dependency_folder(&name)
        || is_cache_folder(&name)
        || all(|tools| tools.litter).any(|pattern| *pattern == name);
    let environments = all(|tools| tools.environments).map(|it| it.marker);
    let mut marks = environments.chain(all(|tools| tools.build_marks).copied());
    is_known && name.contains(['.', '_', '-']) || marks.any(|mark| exists(&path.join(mark)))
}

/// The shell lines that have a run use the packages among `files` from `top`, and not from a copy
/// that is installed elsewhere. They are empty if no stack needs any.
pub fn own_source_first(top: &Path, files: &[RepoPath]) -> String {
    tables().map(|tools| (tools.own_source_first)(top, files)).collect()
}

fn tables() -> impl Iterator<Item = &'static Tools> {
    STACKS.iter().map(|stack| stack.tools).chain([&common::TOOLS])
}

pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}
