//! Rust's usual start-up reads `/proc/self/maps` to guard the stack, which would be a tenth of a hook call.
//! The hook guards its stack itself.
#![no_main]

use std::io::{self, Write};

#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    // As that start-up does, so that a closed pipe is an error to handle, not the end of a rescue half-way.
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let code = treefence::cli::run();
    _ = io::stdout().flush();
    code.into()
}
