//! The processes that the binary has started, as Linux lists them.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

/// Those that have ended and were not waited for too.
pub(super) fn children(parent: u32) -> Vec<u32> {
    let if_child = |entry: fs::DirEntry| {
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let own = stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<u32>().ok()?;
        entry.file_name().to_str()?.parse().ok().filter(|_| own == parent)
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(if_child).collect()
}

/// Each is stopped before its children are listed, so that none is missed and no id is reused.
pub(super) fn kill_tree(top: u32) {
    // It may have ended by itself.
    let send = |signal| Pid::from_raw(top.cast_signed()).map(|pid| kill_process(pid, signal));
    send(Signal::STOP);
    children(top).into_iter().for_each(kill_tree);
    send(Signal::KILL);
}
