//! A crash is a denial.

use std::env;
use std::hint::black_box;
use std::process::Command;

use treefence::sys::failsafe;

use crate::scene::ok;

const IN_CHILD: &str = "TREEFENCE_TEST_CRASH";

fn descend(depth: u64) -> u64 {
    let frame = black_box([depth; 64]);
    if depth == u64::MAX {
        0
    } else {
        descend(depth + 1) + frame[0]
    }
}

/// The test starts itself again, to have a process that may crash.
#[test]
fn a_stack_overflow_is_a_denial() {
    if env::var_os(IN_CHILD).is_some() {
        failsafe::arm();
        descend(0);
        return;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.arg("a_stack_overflow_is_a_denial").env(IN_CHILD, "1");
    let reply = ok(child.output().unwrap());
    assert!(reply.contains(r#""permissionDecision":"deny""#), "{reply}");
    assert!(reply.contains("memory or stack"), "{reply}");
}
