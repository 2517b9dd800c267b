//! The kernel fence, which stops the writes that no parser can see, and the check afterwards where there is none.

pub mod afterwards;
pub mod exempt;
pub mod launcher;
mod layout;
#[cfg_attr(not(target_os = "linux"), path = "no_namespace.rs")]
mod namespace;
#[cfg(target_os = "linux")]
mod ssh;

use std::process::{Command, Stdio};

pub use layout::{Layout, opened_by_allow};
pub use namespace::enter;

/// The argument that makes the binary try the fence and exit.
pub const PROBE: &str = "--probe-fence";

/// Why this system cannot have the fence, if it cannot.
///
/// It is tried in a child: where a policy forbids only the later steps, the process is left in a namespace that is
/// useless.
pub fn obstacle() -> Option<String> {
    let probe = std::env::current_exe().and_then(|binary| {
        Command::new(binary)
            .arg(PROBE)
            .stdin(Stdio::null())
            .output()
    });
    match probe {
        Ok(output) if output.status.success() => None,
        Ok(output) => Some(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) => Some(error.to_string()),
    }
}

/// The child's side of [`obstacle`].
pub fn probe() -> u8 {
    let entered = enter(&Layout {
        read_only: vec![std::env::temp_dir()],
        writable: Vec::new(),
    });
    u8::from(entered.inspect_err(|error| eprintln!("{error:#}")).is_err())
}
