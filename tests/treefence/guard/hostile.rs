//! Broken, huge and endless input. A crash would let the tool run, so each must end in an answer.

use std::path::Path;

use serde_json::json;
use treefence::protocol::Shell;

use super::cases::playground;
use crate::support::{Answer, Sandbox, TREEFENCE, run};

/// With at most 1 GiB of memory, where the system can enforce that.
fn capped(sandbox: &Sandbox, cwd: &Path, command: &str) -> Answer {
    let event = Sandbox::event(
        "PreToolUse",
        cwd,
        json!({"tool_name": "Bash", "tool_input": {"command": command}}),
    );
    let mut shell = sandbox.command("sh", &sandbox.root);
    run(
        shell.args([
            "-c",
            "ulimit -v 1048576 2>/dev/null; exec \"$0\" hook",
            TREEFENCE,
        ]),
        &event.to_string(),
    )
    .answer()
}

fn nested(open: &str, close: &str) -> String {
    format!("echo {}x{}", open.repeat(10_000), close.repeat(10_000))
}

#[test]
fn input_past_a_limit_is_denied_with_the_cause() {
    let (sandbox, worktree) = playground();
    sandbox
        .sh(&worktree, "ln -s loop loop; mkfifo pipe; echo '. ./self' > self; for n in $(seq 80); do mkdir d$n; done");
    let branches: String = (1..=80)
        .map(|n| format!("test -f x && cd {}/d{n}; ", worktree.display()))
        .collect();
    for (command, cause) in [
        (nested("$(echo ", ")"), "deeper"),
        (nested("\"${x:-", "}\""), "deeper"),
        (nested("$(a=($(", ")))"), "deeper"),
        (nested("$((", "))"), "deeper"),
        (nested("{a,", "}"), "deeper"),
        ("( ".repeat(10_000), "deeper"),
        ("if true; then ".repeat(10_000), "deeper"),
        ("f() { f; }; f".into(), "deeper"),
        (":(){ :|:& };:".into(), "deeper"),
        ("x='eval $x'; eval $x".into(), "deeper"),
        (". ./self".into(), "deeper"),
        ("env ".repeat(1000) + "true", "deeper"),
        (format!("touch {}", "{a,b}".repeat(40)), "braces"),
        ("touch {1..999999999999}".into(), "braces"),
        (format!("x=aaaaaaaa; {}", "x=$x$x; ".repeat(60)), "expand"),
        (
            format!("a=(x); {}", "a=(\"${a[@]}\" \"${a[@]}\"); ".repeat(60)),
            "expand",
        ),
        (
            (0..40)
                .map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1))
                .collect::<String>()
                + "f0",
            "steps",
        ),
        (":;".repeat(200_000), "steps"),
        (branches + "ls", "branches"),
        (
            (0..99)
                .map(|n| format!("if ./ask; then d=/{n}/x; fi; "))
                .collect::<String>()
                + "touch $d",
            "branches",
        ),
        ("touch loop/x".into(), "symbolic links"),
        ("bash pipe".into(), "FIFO"),
        ("./pipe".into(), "FIFO"),
        ("source /dev/zero".into(), "device"),
        (format!("echo {}", "x".repeat(17 << 20)), "longer"),
    ] {
        let reason = capped(&sandbox, &worktree, &command).denied();
        assert!(
            reason.contains("cannot be checked") && reason.contains(cause),
            "{:.60}: {reason:.300}",
            command
        );
    }
}

#[test]
fn large_honest_input_is_judged_on_its_merits() {
    let (sandbox, worktree) = playground();
    for command in [
        format!("cat > big <<'END'\n{}END", "some text with $(x) and `y` in it\n".repeat(160_000)),
        format!("cat > big <<END\n{}END", "today is $(date)\n".repeat(10_000)),
        format!("(while :; do cd {}; touch x; done)", "deep/".repeat(50)),
        "for f in $PWD/f{1..30}{1..30}; do grep -q x $f && last=$f all=\"$f $all\"; done; touch $last $all".into(),
        "(while :; do cd a; make; done)".into(),
        "true && ".repeat(5000) + "true",
        (0..2000).map(|n| format!("if [ -f a{n} ]; then x={n}; fi\n")).collect(),
        format!("touch {}", "file ".repeat(20_000)),
    ] {
        assert_eq!(capped(&sandbox, &worktree, &command), Answer::Pass, "{command:.60}");
        assert!(
            capped(&sandbox, &worktree, &format!("{command}\ntouch ~/repo/x")).denied().contains("repo/x"),
            "{command:.60}"
        );
    }
}

#[test]
fn padding_hides_no_write() {
    let (sandbox, worktree) = playground();
    let names = "own\n".repeat(3000) + "../../../x";
    let branch = |folder: &str| format!("if ./ask; then d={folder}; fi; ");
    let elsewhere: String = (0..20).map(|n| branch(&format!("/{n}/x"))).collect();
    for command in [
        format!("touch {}../../../x", "./".repeat(1500)),
        format!("xargs -n 1 touch <<END\n{names}\nEND"),
        format!("while read -r f; do touch $f; done <<END\n{names}\nEND"),
        format!("{elsewhere}{}{elsewhere}touch $d/x", branch("~/repo")),
    ] {
        assert!(
            sandbox
                .bash(&worktree, &command)
                .denied()
                .contains("repo/x"),
            "{command:.60}"
        );
    }
    assert!(
        sandbox
            .bash(&worktree, &format!("{TREEFENCE} pause"))
            .denied()
            .contains("Only the user")
    );
}

#[test]
fn a_script_too_long_to_follow_is_an_unknown_program() {
    let (sandbox, worktree) = playground();
    sandbox.sh(
        &worktree,
        "yes 'echo checking' | head -n 100000 > huge; yes : | head -n 20000 > slow",
    );
    assert_eq!(sandbox.bash(&worktree, "sh huge; sh slow"), Answer::Pass);
    assert!(
        sandbox
            .bash(&worktree, "s=$PWD/slow; cd ~/repo; sh $s")
            .denied()
            .contains("runs a program")
    );
}

#[test]
fn a_fifo_in_place_of_git_is_a_denial_and_not_a_hang() {
    let (sandbox, worktree) = playground();
    sandbox.sh(&worktree, "mkfifo src/.git");
    assert!(
        sandbox
            .bash(&worktree.join("src"), "ls")
            .denied()
            .contains("not a regular file")
    );
}

#[test]
fn a_broken_event_blocks_with_the_cause() {
    let sandbox = Sandbox::new();
    let huge = " ".repeat(65 << 20);
    for (event, cause) in [
        ("", "not valid JSON"),
        ("{\"hook_event_name\": \"PreToolUse\",", "line 1 column"),
        ("7", "a hook event"),
        ("{}", "hook_event_name"),
        (
            r#"{"hook_event_name": "PreToolUse", "cwd": "/", "tool_name": "Bash", "tool_input": {"command": 1}}"#,
            "tool_input.command",
        ),
        (&huge, "64 MiB"),
    ] {
        let ran = run(sandbox.command(TREEFENCE, &sandbox.root).arg("hook"), event);
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn random_shell_text_never_panics() {
    const PIECES: &str = "cd|cp|rm|-rf|sed|-i|awk|git|stash|find|-exec|xargs|eval|python3|-c|for|in|do|done|if|then|fi|case|esac|\
        [[|]]|((|))|(|)|{|}|$(|${|$x|x=|[|]|`|'|\"|\\|<<|<|>|&|;|\n|#|%|/|:|,|..|~|*|@|-|=|設|\0|E|\
        ${(|$x:|:h|:s/|=(|()|$#|1|-1|repeat|foreach|end|always|print|typeset -A x|<->|!| | | ";
    let sandbox = Sandbox::new();
    let table = treefence::programs::Table::default();
    let options = treefence::analysis::Options {
        cwd: &sandbox.tmp,
        table: &table,
        watches_reads: true,
        in_hindsight: false,
        kept_names: Vec::new(),
    };
    let pieces: Vec<_> = PIECES.split('|').chain(["|"]).collect();
    for seed in 0..10_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let glue = if random.bool() { " " } else { "" };
        let command = (0..random.usize(1..14))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect::<Vec<_>>()
            .join(glue);
        let shell = [Shell::Bash, Shell::Zsh][seed as usize % 2];
        let analysis = treefence::analysis::of_command(shell, &command, &options);
        assert!(
            analysis
                .effects
                .iter()
                .all(|effect| command.get(effect.origin.span.clone()).is_some()),
            "{command:?}"
        );
    }
}
