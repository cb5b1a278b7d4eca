use crate::tools::Tools;

pub(super) const TOOLS: Tools = Tools {};
