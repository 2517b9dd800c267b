//! Tools that find their own target: each refusal, and the command that its remedy leads to.

use crate::support::{Answer, Sandbox};

/// After `set_up` in main, `command` is refused with `advice`, and `remedied` passes.
fn check(set_up: &str, command: &str, advice: &str, remedied: &str) {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(&sandbox.main, set_up);
    let reason = sandbox.bash(&worktree, command).denied();
    assert!(reason.contains(advice), "{command}: {reason}");
    assert_eq!(
        sandbox.bash(&worktree, remedied),
        Answer::Pass,
        "{remedied}"
    );
}

const ENVIRONMENT: &str = "mkdir -p .venv/bin; touch .venv/pyvenv.cfg .venv/bin/activate";

#[test]
fn uv_pip_climbs_to_mains_environment() {
    for command in [
        "uv pip install x",
        "uv pip install -p 3.12 -e .",
        "cd src; uv pip sync r.txt",
    ] {
        check(
            ENVIRONMENT,
            command,
            "`uv venv`",
            &format!("uv venv && {command}"),
        );
    }
}

#[test]
fn uv_syncs_the_active_environment_only_when_asked() {
    let command = "VIRTUAL_ENV=~/repo/.venv uv sync";
    check(
        ENVIRONMENT,
        &format!("{command} --active"),
        "Leave out `--active`",
        command,
    );
}

#[test]
fn pnpm_climbs_to_mains_workspace() {
    check(
        "touch pnpm-workspace.yaml .claude/worktrees/feat/package.json",
        "pnpm install",
        "`--ignore-workspace`",
        "pnpm install --ignore-workspace",
    );
}

#[test]
fn a_project_that_only_main_has_is_mains() {
    for (marker, command) in [
        ("package.json", "npm install x"),
        ("pyproject.toml", "uv sync"),
        ("Cargo.toml", "cargo build"),
    ] {
        let remedied = format!("cp ~/repo/{marker} . && {command}");
        check(&format!("touch {marker}"), command, marker, &remedied);
    }
}

#[test]
fn jj_climbs_to_mains_workspace() {
    check(
        "mkdir .jj",
        "jj commit -m a",
        "use git",
        "jj log; git commit -m a",
    );
}

#[test]
fn a_container_gets_main_read_only() {
    check(
        "true",
        "docker run -v ~/repo:/app image",
        "`:ro`",
        "docker run -v ~/repo:/app:ro image",
    );
}

#[test]
fn an_editable_install_of_main_stays_in_place() {
    let set_up = r#"
        record=~/env/lib/python3.12/site-packages/demo-1.dist-info
        mkdir -p $record ~/env/bin; touch ~/env/pyvenv.cfg ~/env/bin/activate
        echo "{\"dir_info\": {\"editable\": true}, \"url\": \"file://$PWD\"}" > $record/direct_url.json"#;
    let for_user = set_up.replace("~/env", "~/.local");
    let own = "python3 -m venv .venv && . .venv/bin/activate &&";
    check(
        &for_user,
        "pip install --user -e .",
        own,
        &format!("{own} pip install -e ."),
    );
    for install in [
        "pip install -e '.[dev]'",
        "pip install .",
        "uv pip install -e .",
    ] {
        let command = format!(". ~/env/bin/activate; {install}");
        check(
            set_up,
            &command,
            own,
            &format!(". ~/env/bin/activate; {own} {install}"),
        );
    }
    check(
        set_up,
        "~/env/bin/pip install -e .",
        own,
        "~/env/bin/pip install x -e ./src",
    );
}
