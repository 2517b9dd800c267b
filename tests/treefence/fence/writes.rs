//! Which writes the library stops, and what the agent is told.

use std::thread;

use serde_json::json;

use crate::support::session::Session;
use crate::support::{TREEFENCE, write};

#[test]
fn no_way_of_changing_a_file_reaches_another_checkout() {
    let session = Session::new();
    let sandbox = &session.sandbox;
    let sibling = sandbox.worktree("other");
    sandbox.sh(&sandbox.main, "git worktree add -q ~/trees/beside");
    let changes = [
        "echo x > $d/README.md",
        "echo x >> $d/new",
        "cp README.md $d/src/",
        "sed -i s/old/new/ $d/README.md",
        "truncate -s0 $d/README.md",
        "touch $d/README.md",
        "chmod 600 $d/README.md",
        "mkdir $d/new",
        "mkfifo $d/new",
        "mktemp -p $d",
        "rm $d/README.md",
        "rm -r $d/src",
        "mv $d/README.md taken",
        "mv $d $d.moved",
        "mv $(dirname $d) ~/../moved",
        "cp README.md a; mv a $d/README.md",
        "ln -s x $d/new",
        "ln $d/README.md hard",
        "ln -sf $d/README.md link; echo x > link",
        "ln -sf $d/missing link; echo x > link",
        "ln -sfn $d folder; echo x > folder/src/../new",
        "cd $d/src; echo x > ../new",
        "tar -cf - src | tar -xf - -C $d",
        "awk -v f=$d/new 'BEGIN { print > f }'",
        "sort -o $d/README.md README.md",
        "env -i /bin/rm $d/README.md",
    ];
    for folder in [&sandbox.main, &sibling, &sandbox.home.join("trees/beside")] {
        let state = || sandbox.sh(folder, "ls -ld --full-time * src/*; cat README.md");
        let before = state();
        for change in changes {
            session.is_stopped(&format!("d={}; {change}", folder.display()));
            assert_eq!(state(), before, "{change}");
        }
    }
}

#[test]
fn the_agents_own_and_outside_files_are_free() {
    let session = Session::new();
    session.sandbox.sh(
        &session.sandbox.home,
        "git clone -q repo other && git -C other worktree add -q ../foreign",
    );
    for folder in [".", "~", "$TMPDIR", "~/other", "~/foreign"] {
        session.passes(&format!(
            "cd {folder}; mkdir -p $PWD/a/b; echo x > a/b/c; ln a/b/c a/d; echo y >> a/d; chmod 600 a/d
             cp -a ~/repo/src a; mv a e; ln -s ~/repo e/link; rm -r e; echo > /dev/null; : > /dev/stdout"
        ));
    }
    session.passes("echo x > $TMPDIR/a; perl -e 'rename $ARGV[0], \"a\" or die' $TMPDIR/a");
    session.passes("mkdir -p ~/repo/src; rm -f ~/repo/missing; cat ~/repo/README.md");
}

#[test]
fn the_agent_is_told_the_path_the_program_and_the_remedy_and_the_log_has_it() {
    let session = Session::new();
    let told = session.is_stopped("tee ~/repo/src/app.py --token=ghp_a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2 2>&- || touch ~/repo/src/app.py 2>&1 | true");
    let path = session.sandbox.main.join("src/app.py");
    assert!(
        told.contains("`touch ") && told.contains(&format!("would write {}", path.display())),
        "{told}"
    );
    assert!(
        told.contains(&format!(
            "Use {}/src/app.py instead",
            session.worktree.display()
        )),
        "{told}"
    );
    let record = session.sandbox.log().pop().unwrap();
    assert_eq!(
        (&record["outcome"], &record["writes"]),
        (&json!("fenced"), &json!([path]))
    );
    let told = session.is_stopped(
        "perl -e 'open F, q(>), shift' ~/repo/x --token=ghp_a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2",
    );
    assert!(!told.contains("ghp_a1"), "{told}");
}

#[test]
fn a_background_calls_refusal_is_told_at_the_next_call() {
    let session = Session::new();
    let command = session.hidden("touch ~/repo/x\n");
    let input = json!({"tool_input": {"command": command, "run_in_background": true}});
    let call = session.announce(&session.worktree, &command, input);
    session
        .sandbox
        .hook("PostToolUse", &session.worktree, call)
        .ok();
    assert_eq!(
        session
            .shell_for(&session.worktree, &command)
            .output()
            .unwrap()
            .status
            .code(),
        Some(1)
    );
    assert!(
        session
            .call("true")
            .for_agent
            .contains("The fence stopped `touch ")
    );
    assert_eq!(session.sandbox.log()[1]["outcome"], "fenced");
}

#[test]
fn allow_and_protect_mean_exactly_what_they_do_to_the_guard() {
    let session = Session::new();
    let sandbox = &session.sandbox;
    sandbox.settings("allow = ['*.log', '/out/reports/']\nprotect = ['db/migrations/', '*.pem', '~/.ssh', 'secret.log']");
    sandbox.sh(&session.worktree, "mkdir -p db/migrations ~/.ssh");
    session.passes("echo > ~/repo/src/a.log; mkdir -p ~/repo/out/reports/x; touch ~/repo/out/reports/x/{a,b} db/migrations.txt");
    for script in [
        "echo > ~/repo/src/a.log; echo > ~/repo/src/a.txt",
        "touch ~/repo/out/reports/a ~/repo/out/other",
        "touch ~/repo/out/reports/a ~/repo/out/reports/secret.log",
        "touch db/a db/migrations/1.sql",
        "mv db elsewhere",
        "touch a key.pem",
        "touch ~/.ssh/config",
        "touch ~/repo/.claude/treefence.toml",
        "touch $XDG_STATE_HOME/treefence/a",
        &format!("{TREEFENCE} pause"),
    ] {
        session.is_stopped(script);
    }
}

#[test]
fn a_worktree_that_is_added_during_the_call_is_protected() {
    let session = Session::new();
    let command = session.hidden(
        "touch ~/a started; until [ -e ~/late/src ]; do sleep 0.01; done; touch ~/late/x\n",
    );
    thread::scope(|scope| {
        let sandbox = &session.sandbox;
        let worktree = &session.worktree;
        scope.spawn(move || {
            sandbox.sh(
                worktree,
                "until [ -e started ]; do sleep 0.01; done; git worktree add -q ~/late",
            )
        });
        assert!(session.call(&command).for_agent.contains("in the worktree"));
    });
}

#[test]
fn a_strayed_or_lost_agent_is_fenced_by_its_true_worktree() {
    let session = Session::new();
    let (sandbox, own) = (&session.sandbox, session.worktree.display());
    let sibling = sandbox.worktree("other");
    let from = |cwd, script: &str| {
        let command = format!("cd ~ && {}", session.hidden(&format!("{script}\n")));
        session.call_at(cwd, &command, json!({}))
    };
    assert_eq!(from(&sibling, &format!("touch {own}/a")).ran.code, 0);
    assert_eq!(
        from(&sibling, &format!("touch {}/a", sibling.display()))
            .ran
            .code,
        1
    );
    assert_eq!(from(&sandbox.main, "touch repo/a").ran.code, 1);
    sandbox.git(&sandbox.main, &["worktree", "remove", "--force", "feat"]);
    let told = from(&sandbox.main, &format!("mkdir {own}")).for_agent;
    assert!(told.contains("no longer exists"), "{told}");
}

#[test]
fn a_hard_link_from_before_is_no_way_in() {
    let session = Session::new();
    session.sandbox.sh(
        &session.worktree,
        "ln ~/repo/src/app.py old; ln ~/repo/README.md ~/old",
    );
    session.is_stopped("echo x >> old");
    session.is_stopped("echo x >> ~/old");
    session.passes("rm old");
}

#[test]
fn what_tools_share_by_design_needs_no_setting() {
    let session = Session::new();
    let sandbox = &session.sandbox;
    write(
        sandbox.main.join(".git/info/exclude"),
        ".turbo\n.nx/cache\n__pycache__\n",
    );
    sandbox.sh(
        &sandbox.main,
        "mkdir node_modules; printf 'SQLite format 3\\0' > app.db",
    );
    for script in [
        "mkdir -p ~/repo/.turbo/cache && touch ~/repo/.turbo/cache/a && rm ~/repo/.turbo/cache/a",
        "mkdir -p ~/repo/.nx/cache && touch ~/repo/.nx/cache/a",
        "mkdir ~/repo/node_modules/.vite-temp && touch ~/repo/node_modules/.vite-temp/a",
        "mkdir ~/repo/src/__pycache__ && touch ~/repo/src/__pycache__/a.pyc",
        "touch ~/repo/app.db-shm ~/repo/app.db-wal",
        "flock ~/repo/.git/deploy.lock true",
    ] {
        assert_eq!(session.call(script).ran.code, 0, "{script}");
        session.passes(&script.replace("mkdir ~", "mkdir -p ~"));
    }
    // SQLite tries to open a database for writing, and then reads it.
    session.passes("true 2>&- <> ~/repo/app.db || cat ~/repo/app.db");
    for script in [
        "touch ~/repo/.nx/nxw.js",
        "touch ~/repo/node_modules/a",
        "touch ~/repo/.git/index.lock",
    ] {
        sandbox.bash(&session.worktree, script).denied();
        session.is_stopped(script);
    }
    sandbox
        .bash(&session.worktree, "rm -r ~/repo/.turbo")
        .denied();
}

#[test]
fn only_a_program_that_it_cannot_see_brings_the_check_afterwards() {
    let session = Session::new();
    let sandbox = &session.sandbox;
    write(
        sandbox.tmp.join("wait.pl"),
        "open F, '>', 'started'; 1 until -e 'edited'",
    );
    for (start, is_reported) in [("", false), ("env -u LD_PRELOAD", true)] {
        let command = session.hidden(&format!(
            "{start} perl $TMPDIR/wait.pl; rm started edited\n"
        ));
        let worktree = &session.worktree;
        let edit =
            "until [ -e started ]; do sleep 0.01; done; echo >> ~/repo/README.md; touch edited";
        thread::scope(|scope| {
            scope.spawn(|| sandbox.sh(worktree, edit));
            assert_eq!(
                session.call(&command).for_person.contains("README.md"),
                is_reported
            );
        });
    }
}
