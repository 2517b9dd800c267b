//! The namespace, for code that bypasses the C library.

use crate::support::fixture::script;
use crate::support::session::Session;
use crate::support::{Sandbox, system};

#[test]
fn only_calls_that_run_go_or_bun_code_get_it() {
    if system::lacks_namespaces() {
        return;
    }
    let session = Session::new();
    for program in ["go", "bun"] {
        // `test -w` asks the kernel, which knows nothing of the library.
        script(
            session.sandbox.tmp.join(program),
            "perl -e 'use filetest q(access); exit !-w shift' ~/repo",
        );
    }
    for (command, is_closed) in [
        ("go run .", true),
        ("go -C x test ./...", true),
        ("go generate", true),
        ("bun build.ts", true),
        ("bun run build.ts", true),
        ("bun test", true),
        ("go build", false),
        ("bun install", false),
    ] {
        let ran = session.call(&format!("$TMPDIR/{command}")).ran;
        assert_eq!(ran.code != 0, is_closed, "{command}: {ran:?}");
    }
}

#[test]
fn a_static_program_is_stopped_and_explained_there() {
    if system::lacks_namespaces() || system::lacks_compiler_option("-static") {
        return;
    }
    let session = Session::new();
    session.sandbox.sh(
        &session.sandbox.tmp,
        r#"cc -static -o go -xc - <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(void) { char *path = getenv("TARGET"); return fopen(path, "w") ? 0 : (perror(path), 1); }
END"#,
    );
    let path = session.sandbox.main.join("x");
    let called = session.call("TARGET=$(echo ~/repo/x | tac) $TMPDIR/go run .");
    assert!(
        called.for_agent.contains(path.to_str().unwrap()) && !path.exists(),
        "{called:?}"
    );
    // Without the namespace it lands, and is reported.
    let called = session.call("TARGET=$(echo ~/repo/x | tac) $TMPDIR/go build");
    assert!(
        called.for_person.contains('x') && path.exists(),
        "{called:?}"
    );
}

#[test]
fn run_fences_a_command_by_hand() {
    let sandbox = Sandbox::new();
    let script = "touch own && ! touch ~/repo/x && ! git config core.bare true && exit 7";
    let ran = sandbox.treefence(
        &sandbox.worktree("feat"),
        &["run", "--", "sh", "-c", script],
    );
    assert!(
        ran.code == 7 && ran.stderr.contains("The fence stopped"),
        "{ran:?}"
    );
    assert!(
        sandbox
            .treefence(&sandbox.main, &["run", "true"])
            .stderr
            .contains("in none")
    );
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    assert!(
        sandbox
            .treefence(&sandbox.main, &["doctor"])
            .ok()
            .contains("The fence is in force")
    );
}
