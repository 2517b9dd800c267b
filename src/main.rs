//! Rust's usual start-up reads `/proc/self/maps` to guard the stack, which would be a tenth of a hook call.
//! The hook guards its stack itself.
#![cfg_attr(unix, no_main)]

#[cfg(unix)]
#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    // As that start-up does, so that a closed pipe is an error to handle, not the end of a rescue half-way.
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // A large event is copied a few times. Freed memory that stays mapped spares the next copy its page faults.
    // SAFETY: nothing else is running yet.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
    }
    let code = treefence::cli::run();
    _ = std::io::Write::flush(&mut std::io::stdout());
    code.into()
}

/// A guard that misread every command would be worse than none.
#[cfg(not(unix))]
fn main() -> std::process::ExitCode {
    eprintln!(
        "treefence: PowerShell and drive paths are not understood yet, so nothing is installed or guarded on Windows. \
         Use WSL."
    );
    std::process::ExitCode::FAILURE
}
