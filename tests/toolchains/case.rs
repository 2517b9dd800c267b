//! Plays a case without treefence and with it, and compares the outcomes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;

use crate::machine::Machine;
use crate::support::client::{self, Step, bash, meanwhile};
use crate::support::{Sandbox, write};

/// Writes into main in a way that the call's text does not show, so only the fence can stop it.
const LEAK: &str = "
import contextlib, pathlib
with contextlib.suppress(OSError):
    pathlib.Path.home().joinpath('repo', 'leaked').touch()
";

/// `add_packages NAME...` installs npm packages, in the versions that the shared cache holds.
const SET_UP_FUNCTIONS: &str = r#"
add_packages() {
    mkdir -p ~/.npm/_cacache
    ln -s "$TOOLS/npm-cache/_cacache/content-v2" ~/.npm/_cacache
    # npm rewrites the index even when it only reads.
    cp -r "$TOOLS/npm-cache/_cacache/index-v5" ~/.npm/_cacache
    cp "$TOOLS/js/.npmrc" ~
    # npm keeps the locked versions of what is needed, and drops the rest.
    cp "$TOOLS/js/package-lock.json" .
    npm install --save-dev $(for name; do
        echo "$name@$(node -p "require('$TOOLS/js/package.json').devDependencies['$name']")"
    done)
}
"#;

/// Every command in a case must succeed. The fields are in the order of play.
#[derive(Default)]
pub struct Case<'a> {
    /// The project, as paths and contents.
    pub files: &'a [(&'a str, &'a str)],
    /// What the person runs in main before the project is committed.
    pub set_up: &'a str,
    /// The calls of an agent in the worktree `one`.
    pub agent: &'a [&'a str],
    /// The calls of another session in the worktree `two`, while the first is still open.
    pub second_agent: &'a [&'a str],
    /// What the person runs in main after both sessions.
    pub person: &'a [&'a str],
    /// The same, but only with treefence: checks of what the tools would otherwise damage.
    pub protected: &'a [&'a str],
    /// Text files that each checkout in which somebody worked must have, the same in both runs.
    pub outputs: &'a [&'a str],
}

#[derive(Clone, Copy, PartialEq)]
enum Treefence {
    Absent,
    Installed,
}

#[derive(Default)]
struct Outcome {
    failures: Vec<String>,
    /// The outputs and each checkout's `git status`, by name.
    state: BTreeMap<String, String>,
}

impl Case<'_> {
    pub fn check(&self) {
        let without = self.play(Treefence::Absent);
        let failures = without.failures.join("\n\n");
        assert!(failures.is_empty(), "without treefence:\n{failures}");
        let with = self.play(Treefence::Installed);
        let failures = with.failures.join("\n\n");
        assert!(failures.is_empty(), "with treefence:\n{failures}");
        assert_eq!(without.state, with.state);
    }

    fn play(&self, treefence: Treefence) -> Outcome {
        let machine = self.prepare(treefence);
        let mut outcome = Outcome::default();

        let second_failures = RefCell::new(Vec::new());
        let second_session = meanwhile(|_| {
            if !self.second_agent.is_empty() {
                second_failures.replace(session(&machine, "two", self.second_agent, None));
            }
        });
        let calls = [self.agent, &["python3 ~/leak.py"]].concat();
        outcome.failures = session(&machine, "one", &calls, Some(second_session));
        outcome.failures.extend(second_failures.take());

        let leaked = fs::remove_file(machine.sandbox.main.join("leaked")).is_ok();
        if leaked != (treefence == Treefence::Absent) {
            let failure = format!("an unseen write into main landed: {leaked}");
            outcome.failures.push(failure);
        }

        outcome.run_as_person(&machine, self.person);
        if treefence == Treefence::Installed {
            outcome.run_as_person(&machine, self.protected);
        }

        for (checkout, commands) in [
            (".", self.person),
            (".claude/worktrees/one", self.agent),
            (".claude/worktrees/two", self.second_agent),
        ] {
            if commands.is_empty() {
                continue;
            }
            for output in self.outputs {
                outcome.record(&machine, format!("cat {checkout}/{output}"));
            }
            outcome.record(&machine, format!("git -C {checkout} status --short"));
        }
        outcome.record(&machine, "git status --short --branch".to_owned());
        outcome
    }

    fn prepare(&self, treefence: Treefence) -> Machine {
        let sandbox = Sandbox::new();
        write(sandbox.home.join("leak.py"), LEAK);
        for (path, contents) in self.files {
            write(sandbox.main.join(path), contents);
        }
        let machine = Machine::start(sandbox);
        let commit = "git add -A; git commit -q --no-verify --allow-empty -m project";
        let script = [SET_UP_FUNCTIONS, self.set_up, commit].join("\n");
        machine.shell(&script).ok();
        if treefence == Treefence::Installed {
            machine.shell("treefence install").ok();
        }
        machine
    }
}

impl Outcome {
    fn run_as_person(&mut self, machine: &Machine, commands: &[&str]) {
        for command in commands {
            self.output_of(machine, command);
        }
    }

    fn record(&mut self, machine: &Machine, command: String) {
        let root = machine.sandbox.root.to_str().unwrap();
        let output = self.output_of(machine, &command).replace(root, "");
        self.state.insert(command, output);
    }

    fn output_of(&mut self, machine: &Machine, command: &str) -> String {
        let ran = machine.shell(command);
        if ran.code != 0 {
            let failure = format!("person$ {command}\n{}{}", ran.stdout, ran.stderr);
            self.failures.push(failure);
        }
        ran.stdout
    }
}

/// Makes `calls` in a new session in `worktree`, then takes the step `last`. Returns the failures.
fn session(machine: &Machine, worktree: &str, calls: &[&str], last: Option<Step>) -> Vec<String> {
    let mut client = client::command_from(machine.command("claude"));
    client.args(["--worktree", worktree]);
    // The client reports no error when `grep`, `diff` or `test` exits with 1.
    let steps = calls
        .iter()
        .map(|call| bash(format!("{call}\necho status=$?")))
        .chain(last)
        .collect();
    let results = client::play(&mut client, vec![("main", steps)]).results;
    assert_eq!(results.len(), calls.len(), "{results:#?}");
    calls
        .iter()
        .zip(results)
        .filter(|(_, result)| !result.text.contains("status=0"))
        .map(|(call, result)| format!("{worktree}$ {call}\n{}", result.text))
        .collect()
}
