//! Times whole processes by the clock, each in turn with its yardstick. `docs/performance.md` has
//! the method.
//!
//! `cargo bench -- hook fence` runs the named groups. `TREEFENCE_COMMANDS` names a file of commands
//! to use in place of `commands.txt`: one a line, plain or as JSON with a `command` field. They are
//! judged, never run.

#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod fence;
#[cfg(unix)]
mod hook;
#[cfg(unix)]
mod memory;
#[cfg(unix)]
#[path = "../../tests/treefence/support/mod.rs"]
mod support;
#[cfg(unix)]
mod timing;
#[cfg(unix)]
mod toolchains;

/// A file that was just written lies in memory in large pieces, and starts faster than users will
/// ever see it start.
#[cfg(target_os = "linux")]
fn forget_cached_binary() {
    let binary = std::fs::File::open(support::TREEFENCE).unwrap();
    binary.sync_all().unwrap();
    rustix::fs::fadvise(&binary, 0, None, rustix::fs::Advice::DontNeed).unwrap();
}

#[cfg(unix)]
fn main() {
    #[cfg(target_os = "linux")]
    forget_cached_binary();
    let groups: [(&str, fn()); 11] = [
        ("hook", hook::ordinary_calls),
        ("large", hook::large_inputs),
        ("events", hook::other_events),
        ("fence", fence::run),
        ("toolchains", toolchains::run),
        ("log", commands::log),
        ("commands", commands::small),
        ("worktrees", commands::worktrees),
        ("list", commands::list),
        ("landing", commands::landing),
        ("memory", memory::creation),
    ];
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    for (name, run) in groups {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!(
                "\n{name:<52}{:>12}{:>12}{:>9}",
                "median", "yardstick", "ratio"
            );
            run();
        }
    }
}

#[cfg(not(unix))]
fn main() {
    eprintln!("The benchmark needs Linux or macOS.");
}
