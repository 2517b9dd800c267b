//! A subagent's messages reach the person and the agent, through the real client.

use serde_json::{Value, json};

use crate::support::client::{self, Step, agent, bash, meanwhile};
use crate::support::{Sandbox, write};

/// What the person's stream shows and what the subagent reads, when it takes `steps`.
fn play<'a>(
    sandbox: &Sandbox,
    settings: &str,
    in_background: bool,
    steps: Vec<Step<'a>>,
) -> (String, String) {
    sandbox.settings(&format!("fence = false\n{settings}"));
    sandbox
        .treefence(&sandbox.main, &["install", "--worktrees"])
        .ok();
    let fields = json!({"isolation": "worktree", "run_in_background": in_background});
    let scripts = vec![("main", vec![agent("worker", fields)]), ("worker", steps)];
    let mut command = client::command(sandbox);
    command.args(["--output-format", "stream-json", "--verbose"]);
    let (transcript, ran) = client::try_play(&mut command, scripts);
    let stream = ran.ok();
    let events = stream
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let notices =
        events.filter(|event| event["type"] == "system" && event["subtype"] == "informational");
    let shown = notices.map(|event| event["content"].to_string()).collect();
    (shown, transcript.context["worker"].clone())
}

#[test]
#[ignore = "needs Claude Code"]
fn the_check_afterwards_tells_the_person_of_all_and_the_agent_of_its_own() {
    for in_background in [false, true] {
        let sandbox = Sandbox::new();
        let script = "import os\nmain = os.environ['HOME'] + '/repo/'\n\
            for name in 'named', 'silent': open(main + name + '.txt', 'w')\n\
            print(main + 'named.txt')\n";
        write(sandbox.home.join("generate.py"), script);
        let steps = vec![bash("python3 ~/generate.py")];
        let (person, agent) = play(&sandbox, "", in_background, steps);
        assert!(
            person.contains("named.txt") && person.contains("silent.txt"),
            "{in_background}: {person}"
        );
        assert!(
            agent.contains("outside your worktree: named.txt."),
            "{agent}"
        );
        assert!(!agent.contains("silent.txt"));
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_warning_of_the_guard_reaches_the_person_once() {
    for in_background in [false, true] {
        let sandbox = Sandbox::new();
        let steps = vec![bash("touch ~/repo/warned.txt")];
        let (person, agent) = play(&sandbox, "mode = 'warn'", in_background, steps);
        assert!(sandbox.main.join("warned.txt").exists());
        assert_eq!(
            person.matches("treefence: ").count(),
            1,
            "{in_background}: {person}"
        );
        assert!(person.contains("warned.txt"), "{person}");
        assert_eq!(
            agent.matches("treefence: ").count(),
            agent.matches("treefence: Your worktree is").count()
        );
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_conflict_between_notes_reaches_the_person() {
    let note = ".claude/agent-memory/scribe/ports.md";
    for in_background in [false, true] {
        let sandbox = Sandbox::new();
        write(sandbox.main.join(note), "port 1\n");
        sandbox.sh(&sandbox.main, "git add . && git commit -qm notes");
        let steps = vec![
            meanwhile(|_| write(sandbox.main.join(note), "port 2\n")),
            bash(format!("echo 'port 3' > {note}")),
        ];
        let (person, _) = play(&sandbox, "", in_background, steps);
        assert!(
            person.contains(&format!("conflict: {note}")),
            "{in_background}: {person}"
        );
    }
}
