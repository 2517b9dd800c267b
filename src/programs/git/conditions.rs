//! Changes to the stash and the config that a command makes only after it has checked.
//!
//! In `git diff --quiet || { git stash; make; git stash pop; }` the text does not show whether the
//! pop runs. When a call asks git about the state, tests the answer, and makes the change on a
//! branch, the change counts as unseen code: the fence or the check afterwards judges what
//! really happens.

use crate::machine::Process;

/// Takes note of a subcommand that tells whether there is something to stash or to take.
pub fn note_stash_question(process: &mut Process, argv: &[String]) {
    process.machine.view.git.has_shown_stash = false;
    let has = |word: &str| argv.iter().any(|given| given == word);
    let answers_by_status = match argv[0].as_str() {
        "diff" | "diff-files" | "diff-index" => has("--quiet") || has("--exit-code"),
        "status" | "ls-files" | "stash" => false,
        "log" | "reflog" | "rev-list" | "rev-parse" | "show-ref"
            if has("stash") || has("refs/stash") || has("stash@{0}") =>
        {
            false
        }
        _ => return,
    };
    if !answers_by_status && !process.stdio().output_matters() {
        process.machine.view.git.has_shown_stash = true;
        return;
    }
    let machine = &mut *process.machine;
    machine
        .view
        .git
        .asked_about_stash
        .get_or_insert(machine.recorder.decisions);
    if answers_by_status {
        machine.note_decision();
    }
}

/// `grep` tests what the git command before it has printed.
pub fn note_search(process: &mut Process) {
    let machine = &mut *process.machine;
    let facts = &mut machine.view.git;
    if facts.has_shown_stash {
        facts
            .asked_about_stash
            .get_or_insert(machine.recorder.decisions);
    }
    machine.note_decision();
}

pub fn note_config_question(process: &mut Process) {
    let machine = &mut *process.machine;
    machine
        .view
        .git
        .asked_about_config
        .get_or_insert(machine.recorder.decisions);
}

/// Whether the present command hangs on a test that came after the question `asked`.
pub fn is_checked(process: &Process, asked: Option<u32>) -> bool {
    let machine = &process.machine;
    // Afterwards, the change is needed to tell whose call it was.
    !machine.purpose.in_hindsight
        && machine.branches.open() > 0
        && asked.is_some_and(|asked| machine.recorder.decisions > asked)
}
