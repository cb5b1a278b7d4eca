use crate::commands::Commands;

pub(super) const COMMANDS: Commands = Commands {};
