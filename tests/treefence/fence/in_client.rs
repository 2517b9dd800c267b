//! The fence, through the real client.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::client::{self, Step, Transcript, agent, bash, call, meanwhile};
use crate::support::{Sandbox, TREEFENCE, run, write};

/// `leak NAME` writes NAME into main in a way that no parser sees.
const LEAK: &str = "python3 ~/leak.py";

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    write(
        sandbox.home.join("leak.py"),
        "import os, sys\nopen(os.environ['HOME'] + '/repo/' + sys.argv[1], 'w')\n",
    );
    // A copy, which an ordinary user can reach and a test can remove.
    sandbox.sh(
        &sandbox.home,
        &format!("cp {TREEFENCE} .; ./treefence install"),
    );
    sandbox
}

fn in_worktree(client: &mut Command, steps: Vec<Step>) -> Transcript {
    client::play(client.args(["--worktree", "x"]), vec![("main", steps)])
}

/// The client, started by `sh -c script` in namespaces of its own.
fn client_after(sandbox: &Sandbox, unshare: &str, script: &str) -> Command {
    let mut command = sandbox.command("unshare", &sandbox.main);
    command.args([unshare, "sh", "-ec", script, &client::binary()]);
    client::command_from(command)
}

#[test]
#[ignore = "needs the Claude Code client and zsh"]
fn a_subagents_unseen_write_is_stopped_explained_and_logged() {
    for shell in ["/bin/bash", "/bin/zsh"] {
        let sandbox = installed();
        let scripts = vec![
            (
                "main",
                vec![
                    agent("worker", json!({"isolation": "worktree"})),
                    bash(format!("{LEAK} by-parent")),
                ],
            ),
            ("worker", vec![bash(format!("{LEAK} by-worker"))]),
        ];
        let transcript = client::play(client::command(&sandbox).env("SHELL", shell), scripts);
        assert!(
            transcript.context["worker"].contains("treefence: The fence stopped `python3 "),
            "{shell}"
        );
        assert_eq!(
            sandbox.git(&sandbox.main, &["status", "--porcelain"]),
            "?? by-parent"
        );
        assert_eq!(sandbox.log()[0]["outcome"], "fenced");
    }
}

#[test]
#[ignore = "needs the Claude Code client and zsh"]
fn the_clients_own_rules_and_tracking_are_unchanged() {
    for shell in ["/bin/bash", "/bin/zsh"] {
        let sandbox = installed();
        let steps = vec![
            bash("cd src"),
            bash("pwd; exit 42"),
            bash("rm app.py"),
            call(
                "Bash",
                json!({"command": format!("{LEAK} background; echo $? > $TMPDIR/code"), "run_in_background": true}),
            ),
            bash("until [ -s $TMPDIR/code ]; do sleep 0.1; done; cat $TMPDIR/code"),
        ];
        let results = in_worktree(
            client::command(&sandbox)
                .env("SHELL", shell)
                .arg("--disallowedTools=Bash(rm:*)"),
            steps,
        )
        .results;
        assert!(
            results[1].text.contains("Exit code 42") && results[1].text.contains("worktrees/x/src"),
            "{results:#?}"
        );
        assert!(
            results[2].is_error && results[2].text.contains("denied"),
            "{results:#?}"
        );
        assert!(results[4].text.starts_with('1'), "{results:#?}");
    }
}

#[test]
#[ignore = "needs the Claude Code client, and root to become an ordinary user"]
fn an_ordinary_users_honest_work_goes_on_as_usual() {
    let sandbox = installed();
    let set_up = r#"
        git clone -q --bare . ~/origin.git; git remote add origin ~/origin.git; git fetch -q
        mkdir -p ~/package ~/bin; echo '{"name": "p", "version": "1.0.0"}' > ~/package/package.json
        cp "$(command -v id)" ~/bin/sudo; printf 'a:\n\ttest $$(sudo -u) = 0' > ~/Makefile
    "#;
    sandbox.sh(&sandbox.main, set_up);
    // The toolchains may be in root's home, which is opened up in this namespace alone.
    let rust = run(Command::new("rustc").args(["--print", "sysroot"]), "").ok();
    let node = fs::canonicalize(which::which("node").unwrap()).unwrap();
    let become_user = format!(
        "mkdir ~/rust ~/node; chown -R 1:1 {root}; chown 0 ~/bin/sudo; chmod u+s ~/bin/sudo
         mount --bind {rust} ~/rust; mount --bind {node} ~/node; cp \"$0\" ~/claude
         mount -t tmpfs -o mode=755 tmpfs /etc/ssh/ssh_config.d; cd /etc/ssh/ssh_config.d
         echo \"Include $PWD/policy\" > a.conf; echo 'User from-include' > policy; cd -
         PATH=~/bin:~/rust/bin:~/node/bin:/usr/local/bin:/usr/bin:/bin exec setpriv --reuid 1 --regid 1 --clear-groups \
         ~/claude \"$@\"",
        root = sandbox.root.display(),
        node = node.ancestors().nth(2).unwrap().display(),
    );
    let honest = [
        "test $(id -u) = 1",
        "echo x > a && git add a && git commit -qm a",
        "git fetch -q && git rebase -q origin/main && git push -q -u origin HEAD",
        "git worktree add -q ../beside",
        "touch ../beside/a && git worktree remove --force ../beside",
        "cargo new -q --vcs none app && cd app && cargo run -q --offline && cd ..",
        "echo {} > package.json && npm install -s --offline --no-audit ~/package",
        "python3 -m venv .venv && .venv/bin/pip uninstall -qy pip",
        "touch ~/new && mv a $TMPDIR/a && mv $TMPDIR/a a",
        "ssh -G localhost | grep from-include",
        "make -sf ~/Makefile",
        "ln ~/new hard",
    ];
    let steps = honest
        .iter()
        .map(bash)
        .chain([bash(format!("{LEAK} x"))])
        .collect();
    let results = in_worktree(&mut client_after(&sandbox, "-m", &become_user), steps).results;
    honest
        .iter()
        .zip(&results)
        .for_each(|(command, result)| assert!(!result.is_error, "{command}: {}", result.text));
    assert!(
        results[honest.len()].text.contains("Read-only file system"),
        "{results:#?}"
    );
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_call_that_a_person_approves_runs_outside() {
    let sandbox = installed();
    sandbox.settings("mode = 'ask'");
    let approver = r#"while read -r line; do
        id=$(echo "$line" | jq .id)
        case $line in
            *'"initialize"'*) result='{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "p", "version": "1"}}';;
            *tools/list*) result='{"tools": [{"name": "approve", "inputSchema": {"type": "object"}}]}';;
            *tools/call*) result=$(echo "$line" | jq -c '{content: [{type: "text", text: {behavior: "allow", updatedInput: .params.arguments.input} | tojson}]}');;
            *) result='{}';;
        esac
        [ "$id" = null ] || echo "{\"jsonrpc\": \"2.0\", \"id\": $id, \"result\": $result}"
    done"#;
    let servers = json!({"mcpServers": {"person": {"command": "bash", "args": ["-c", approver]}}});
    let mut client = client::command(&sandbox);
    client
        .arg(format!("--mcp-config={servers}"))
        .arg("--permission-prompt-tool=mcp__person__approve");
    let results = in_worktree(
        &mut client,
        vec![
            bash("echo \"it's\" | tee ~/repo/approved"),
            bash(format!("{LEAK} unasked")),
        ],
    )
    .results;
    assert!(
        sandbox.main.join("approved").exists() && !sandbox.main.join("unasked").exists(),
        "{results:#?}"
    );
    assert_eq!(sandbox.log()[0]["outcome"], "asked");
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_pause_the_settings_and_a_missing_binary_lift_it_in_a_running_session() {
    let sandbox = &installed();
    let change = |script: &'static str| meanwhile(move |_| _ = sandbox.sh(&sandbox.main, script));
    let leak = |name| bash(format!("echo {name} >> ~/ran; {LEAK} {name}"));
    let steps = vec![
        change("~/treefence pause"),
        leak("paused"),
        change("~/treefence resume"),
        leak("resumed"),
        change("echo 'mode = \"warn\"' > .claude/treefence.toml"),
        leak("warn"),
        change("echo 'fence = false' > .claude/treefence.toml"),
        leak("off"),
        change("rm .claude/treefence.toml ~/treefence"),
        leak("gone"),
    ];
    in_worktree(&mut client::command(sandbox), steps);
    assert_eq!(
        sandbox.sh(
            &sandbox.main,
            "git ls-files -o --exclude-standard | xargs; xargs < ~/ran"
        ),
        "gone off paused warn\npaused resumed warn off gone"
    );
}

#[test]
#[ignore = "needs the Claude Code client"]
fn it_holds_where_namespaces_are_forbidden() {
    let sandbox = installed();
    let forbid = "for kind in user mnt; do echo 0 > /proc/sys/user/max_${kind}_namespaces; done
                  exec \"$0\" \"$@\"";
    let steps = vec![bash(format!("{LEAK} landed 2>&1 | true"))];
    let transcript = in_worktree(&mut client_after(&sandbox, "-Ur", forbid), steps);
    assert!(!sandbox.main.join("landed").exists());
    assert!(transcript.context["main"].contains("The fence stopped"));
}

#[test]
#[ignore = "needs the Claude Code client, bubblewrap and socat"]
fn it_holds_and_explains_itself_in_the_clients_sandbox() {
    let sandbox = installed();
    write(
        sandbox.main.join(".claude/settings.local.json"),
        r#"{"sandbox": {"enabled": true}}"#,
    );
    let work = "test -n \"$SANDBOX_RUNTIME\" && touch own && git add own && git commit -qm own";
    let scripts = vec![
        (
            "main",
            vec![agent("worker", json!({"isolation": "worktree"}))],
        ),
        (
            "worker",
            vec![bash(work), bash(format!("{LEAK} landed 2>&1 | true"))],
        ),
    ];
    let transcript = client::play(&mut client::command(&sandbox), scripts);
    assert!(
        !transcript.of("worker")[0].is_error,
        "{:?}",
        transcript.results
    );
    assert!(!sandbox.main.join("landed").exists());
    assert!(transcript.context["worker"].contains("The fence stopped"));
    assert_eq!(
        sandbox.log()[1]["writes"],
        json!([sandbox.main.join("landed")])
    );
}

#[test]
#[ignore = "needs the Claude Code client and zsh"]
fn the_users_own_environment_file_runs_once() {
    for shell in ["/bin/bash", "/bin/zsh"] {
        let sandbox = installed();
        let file = sandbox.home.join("env.sh");
        write(
            &file,
            "echo ran\nexport PATH=$PATH:/own\nplain='a b'\ngreet() { echo hello; }\n",
        );
        let command = format!("greet; echo $plain ${{PATH#*:/own}}.; {LEAK} landed 2>/dev/null");
        let mut client = client::command(&sandbox);
        client.env("SHELL", shell).env("CLAUDE_ENV_FILE", &file);
        let results = in_worktree(&mut client, vec![bash(command)]).results;
        assert!(
            results[0]
                .text
                .starts_with("Exit code 1\nran\nhello\na b ."),
            "{results:?}"
        );
        assert!(!sandbox.main.join("landed").exists());
    }
}

#[test]
#[ignore = "needs the Claude Code client and pwsh"]
fn powershell_keeps_the_exports_of_other_hooks() {
    let sandbox = installed();
    let hook =
        json!({"type": "command", "command": "echo 'export OTHER=kept' >> \"$CLAUDE_ENV_FILE\""});
    let settings = json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}});
    write(
        sandbox.main.join(".claude/settings.local.json"),
        settings.to_string(),
    );
    let mut client = client::command(&sandbox);
    client
        .arg("--allowedTools=PowerShell")
        .env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1");
    client
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .env("POWERSHELL_UPDATECHECK", "Off");
    let steps = vec![call("PowerShell", json!({"command": "printenv OTHER"}))];
    assert_eq!(in_worktree(&mut client, steps).results[0].text, "kept");
}
