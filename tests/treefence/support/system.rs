//! Tests that need something of the system run where it is there, and say so where it is not.

use std::io::{self, Write};
use std::thread;

use super::Sandbox;

/// Whether the shell text `probe` fails. If so, it reports that the calling test is skipped.
pub fn lacks(what: &str, probe: &str) -> bool {
    let sandbox = Sandbox::new();
    let mut shell = sandbox.command("sh", &sandbox.tmp);
    if shell
        .args(["-ec", probe])
        .output()
        .unwrap()
        .status
        .success()
    {
        return false;
    }
    let thread = thread::current();
    let test = thread.name().unwrap_or("a test");
    // The test harness would swallow `eprintln!`.
    let notice = format!("skipped {test}: it needs {what}\n");
    io::stderr().write_all(notice.as_bytes()).unwrap();
    true
}

/// Root needs a mount namespace only. Anybody else needs a user namespace around it.
pub fn lacks_namespaces() -> bool {
    let probe = r#"if [ "$(id -u)" = 0 ]; then unshare -m true; else unshare -rm true; fi"#;
    lacks("namespaces", probe)
}

/// Whether the C compiler can build a program with `options` that then runs.
pub fn lacks_compiler_option(options: &str) -> bool {
    let probe = format!(
        "echo 'int main(void) {{ return 0; }}' | cc {options} -o probe -xc -
         ASAN_OPTIONS=detect_leaks=0 setarch -R ./probe"
    );
    lacks(&format!("`cc {options}`"), &probe)
}

pub fn lacks_zsh() -> bool {
    lacks("zsh", "zsh -c true")
}

pub fn lacks_strace() -> bool {
    lacks("strace", "strace -o /dev/null true")
}
