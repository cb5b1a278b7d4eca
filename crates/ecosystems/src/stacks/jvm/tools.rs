//! Where Gradle and SDKMAN keep things.

use crate::tools::Tools;

pub(super) const TOOLS: Tools = Tools {
    installed_folders: &[".sdkman"],
    dropped_variables: &["GRADLE_USER_HOME"],
    ..Tools::NONE
};
