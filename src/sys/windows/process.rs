//! Starting, ending and telling apart processes.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Child, Command, ExitCode, Stdio};
use std::{env, thread};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// What Linux gives a program, and what the limits on nesting assume.
const STACK_BYTES: usize = 8 << 20;

/// Git Bash, found as Claude Code finds it. The `bash` on PATH is often WSL's.
pub fn posix_shell() -> PathBuf {
    let beside_git = || {
        let git = which::which("git").ok()?;
        let mut shells = git.ancestors().take(4).map(|it| it.join(r"bin\bash.exe"));
        shells.find(|shell| shell.is_file())
    };
    let chosen = env::var_os("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from);
    chosen.or_else(beside_git).unwrap_or_else(|| "sh".into())
}

/// Gives the command no console to prompt on.
pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

/// Ends a detached child and its own children.
pub fn terminate_group(child: &mut Child) -> io::Result<()> {
    // If this fails, at least the child itself is ended below.
    _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &child.id().to_string()])
        .stdin(Stdio::null())
        .output();
    child.kill()
}

/// Asks a process to end, or forces it to. The caller looks whether it has.
pub fn end(id: u32, forces: bool) {
    let mut taskkill = Command::new("taskkill");
    if forces {
        taskkill.arg("/F");
    }
    _ = taskkill
        .args(["/PID", &id.to_string()])
        .stdin(Stdio::null())
        .output();
}

/// Runs `command` and exits with its code. It returns only if that fails.
pub fn replace_with(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

pub fn parent() -> Option<u32> {
    let own = Pid::from_u32(process::id());
    Some(all()?.process(own)?.parent()?.as_u32())
}

/// True also if the system cannot tell.
pub fn exists(id: u32) -> bool {
    all().is_none_or(|system| system.process(Pid::from_u32(id)).is_some())
}

fn all() -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        false,
        ProcessRefreshKind::nothing(),
    );
    // This process is running, so an empty list is a failure.
    (!system.processes().is_empty()).then_some(system)
}

/// The unit of the client's locks is not known here, so a process goes by its number alone.
pub fn start_of(_id: u32) -> Option<u64> {
    None
}

/// Only a write tells that the reader of a pipe has gone.
pub fn is_stdout_closed() -> bool {
    false
}

/// Defines the program's entry point, which calls `$run` with the arguments and exits with its
/// code.
#[macro_export]
macro_rules! entry_point {
    ($run:path) => {
        fn main() -> std::process::ExitCode {
            $crate::sys::process::start($run)
        }
    };
}

pub fn start(run: fn(Vec<OsString>) -> u8) -> ExitCode {
    let run = move || run(env::args_os().collect());
    let code = match thread::Builder::new().stack_size(STACK_BYTES).spawn(run) {
        Ok(thread) => thread.join().unwrap_or(1),
        Err(_) => run(),
    };
    _ = io::stdout().flush();
    code.into()
}
