//! Which processes the fence lets go of.

use crate::support::session::Session;
use crate::support::write;

/// Starts `worker` with `start` in one call, tells it to write into main after that call has ended,
/// and returns whether it could.
fn can_write_later(start: &str, worker: &str) -> bool {
    let session = Session::new();
    let script = format!(
        "{worker}; open F, '>', 'ready'; select undef, undef, undef, 0.01 until -e 'go';
         open F, '>', \"$ENV{{HOME}}/repo/x\"; open F, '>', 'done'"
    );
    write(session.sandbox.tmp.join("worker.pl"), script);
    session.passes(&format!(
        "{start} perl $TMPDIR/worker.pl >/dev/null 2>&1 &\nuntil [ -e ready ]; do sleep 0.01; done"
    ));
    session.sandbox.sh(
        &session.worktree,
        "touch go; until [ -e done ]; do sleep 0.01; done",
    );
    session.sandbox.main.join("x").exists()
}

#[test]
fn a_server_that_outlives_its_call_is_let_go() {
    assert!(can_write_later("setsid", "1"));
    let listen =
        "use IO::Socket; $s = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 1)";
    assert!(can_write_later("nohup", listen));
}

#[test]
fn a_job_that_nobody_can_call_stays_fenced() {
    assert!(!can_write_later("nohup", "1"));
}

#[test]
fn a_session_of_its_own_frees_no_program_that_the_call_waits_for() {
    Session::new().is_stopped("setsid --wait touch ~/repo/x");
}
