//! Only treefence's own work leaves the fence in a call that lands or removes a worktree.

use crate::support::session::Session;
use crate::support::{TREEFENCE, write};

/// A session with the ended children `agent-a` and `agent-b`, and the worktree `other`.
fn with_children() -> Session {
    let session = Session::new();
    let sandbox = &session.sandbox;
    for id in ["a", "b"] {
        let child = sandbox.worktree(&format!("agent-{id}"));
        sandbox.subagent("SubagentStart", &child, id);
        write(child.join(id), id);
        sandbox.subagent("SubagentStop", &child, id);
    }
    sandbox.worktree("other");
    session
}

#[test]
fn the_rest_of_the_call_stays_fenced() {
    let session = with_children();
    let leak = session.hidden("touch ~/repo/leak");
    let called = session.call(&format!(
        "{TREEFENCE} land agent-a && {TREEFENCE} remove agent-b && {leak}"
    ));
    assert!(called.for_agent.contains("The fence stopped"), "{called:?}");
    assert_eq!(called.for_person, "");
    assert_eq!(
        session.sandbox.sh(&session.worktree, "test -e a; ls .."),
        "feat\nother"
    );
    assert!(!session.sandbox.main.join("leak").exists());
}

#[test]
fn the_check_is_fenced_and_may_write_in_its_own_worktree() {
    let session = with_children();
    let land = |name: &str, check: &str| format!("{TREEFENCE} land {name} --check '{check}'");
    session.passes(&land("agent-a", "touch built; git add built"));
    let leak = session.hidden("touch ~/repo/leak");
    let called = session.call(&land("agent-b", &leak));
    assert!(called.for_agent.contains("The fence stopped"), "{called:?}");
    assert!(!session.worktree.join("b").exists());
}

#[test]
fn a_script_can_land_a_child_but_cannot_remove_a_sibling() {
    let session = with_children();
    session.passes(&format!("{TREEFENCE} land agent-a"));
    assert!(
        session
            .is_stopped(&format!("{TREEFENCE} remove other"))
            .contains("not yours")
    );
    assert!(session.worktree.join("../other").exists());
}

#[test]
fn the_setup_before_a_check_is_fenced() {
    let session = with_children();
    session
        .sandbox
        .settings("[worktrees]\nsetup = ['touch ~/repo/leak']");
    session.is_stopped(&format!("{TREEFENCE} land agent-a --check true"));
    assert!(!session.sandbox.main.join("leak").exists());
}
