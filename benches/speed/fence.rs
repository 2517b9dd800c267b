//! What the fence, or the check in its place, adds to a shell call.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::hook::{bash, hook};
use crate::support::session::Session;
use crate::support::{Sandbox, write};
use crate::timing::{beside_true, compare, time};

/// The shell's part of a call of `command`, with the fence and without the prelude.
fn compare_fenced(name: &str, rounds: usize, session: &Session, cwd: &Path, command: &str) {
    let fenced = |_| -> Duration {
        let call = session.announce(cwd, command, json!({}));
        let taken = time(&mut session.shell_for(cwd, command), "");
        session.sandbox.hook("PostToolUse", cwd, call).ok();
        taken
    };
    let plain = |_| time(&mut session.shell_with("true", cwd, command), "");
    compare(name, rounds, fenced, plain);
}

pub fn run() {
    for count in [1, 500] {
        // In memory, where the disk hides none of the cost.
        let session = Session::start(Sandbox::new_in(Path::new("/dev/shm")), |hook| hook);
        let (sandbox, worktree) = (&session.sandbox, &session.worktree);
        sandbox.sh(
            &sandbox.main,
            &format!(
                "for n in $(seq 2 {count}); do git worktree add -qd ~/trees/w$n; done
                 mkdir $TMPDIR/tree; cd $TMPDIR/tree
                 for d in $(seq 300); do mkdir $d; for f in $(seq 30); do seq 200 > $d/$f; done; done
                 tar -cf ../tree.tar -C .. tree"
            ),
        );
        let unpack = "tar -xf $TMPDIR/tree.tar && rm -r tree";
        let commit = "date +%N > a && git add a && git commit -qm a";
        for (name, rounds, command) in [
            ("shell call", 300, "true"),
            (
                "starting 500 processes",
                21,
                "for n in {1..500}; do /bin/true; done",
            ),
            ("unpacking and deleting 9,000 files", 21, unpack),
            ("git add and commit", 51, commit),
        ] {
            let name = format!("{name}, {count} worktrees");
            compare_fenced(&name, rounds, &session, worktree, command);
        }
        if count == 1 {
            let main = &sandbox.main;
            sandbox
                .hook("SessionStart", main, json!({"source": "startup"}))
                .ok();
            compare_fenced(
                "shell call outside any worktree",
                300,
                &session,
                main,
                "true",
            );
        }
    }
    for files in [10_000, 100_000] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("feat");
        for number in 0..files {
            write(
                sandbox.main.join(format!("d{}/f{number}", number % 200)),
                "",
            );
        }
        hook(&sandbox, &bash("PreToolUse", &worktree, "python3 build.py"));
        let event = bash("PostToolUse", &worktree, "python3 build.py");
        let name = format!("check afterwards, {files} files");
        beside_true(&name, &sandbox, 20, |_| hook(&sandbox, &event));
    }
}
