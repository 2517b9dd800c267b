//! Honest commands over many files pass, at a cost that does not grow with each file.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use crate::support::{Answer, Sandbox, TREEFENCE, run, system, write};

/// Hard links are made much faster than files.
fn fill(folder: &Path, count: usize) {
    let name = |number: usize| folder.join(format!("f{number}.ts"));
    for number in 0..count {
        match number % 1000 {
            0 => write(name(number), ""),
            rest => fs::hard_link(name(number - rest), name(number)).unwrap(),
        }
    }
}

#[test]
fn a_huge_folder_passes_and_one_link_in_it_is_caught() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    fill(&worktree.join("big"), 100_000);
    let through_links = [
        "for i in {1..60}; do touch big/*.ts; done",
        "for f in big/*; do echo > $f; done",
        "find big -maxdepth 1 -name '*.ts' -exec touch {} \\;",
        "cd big && ls | xargs touch",
    ];
    let others = [
        "for l in {a..z}; do mkdir -p $l; mv big/$l* $l/; done",
        "cp -r big/. src",
    ];
    for command in through_links.iter().chain(&others) {
        assert_eq!(sandbox.bash(&worktree, command), Answer::Pass, "{command}");
    }
    let in_main = sandbox.main.join("README.md");
    symlink(&in_main, worktree.join("big/f77777x.ts")).unwrap();
    symlink(&in_main, worktree.join("src/f88888.ts")).unwrap();
    for command in through_links.iter().chain(&["cp -r big/. src"]) {
        let answer = sandbox.bash(&worktree, command);
        assert!(
            matches!(&answer, Answer::Deny(reason) if reason.contains("README.md")),
            "{command}: {answer:?}"
        );
    }
}

#[test]
fn the_disk_is_asked_about_folders_and_not_about_each_file() {
    if system::lacks_strace() {
        return;
    }
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.settings("protect = ['db/']");
    for package in 0..20 {
        fill(&worktree.join(format!("packages/k{package}/src")), 150);
    }
    fill(&worktree.join("big"), 3000);
    fill(&sandbox.tmp.join("big"), 3000);
    let names: Vec<_> = (0..3000)
        .map(|number| format!("big/f{number}.ts"))
        .collect();
    let trace = sandbox.root.join("trace");
    for command in [
        "sed -i s/a/b/ packages/*/src/*.ts",
        "rm -rf packages/*/src/* $TMPDIR/big/*",
        "cp packages/*/src/*.ts src/",
        "mv packages/*/src/*.ts $TMPDIR",
        "for p in packages/*; do for f in $p/src/*; do mv $f $f.old; done; done",
        "for i in {1..30}; do chmod +x big/*$i.ts; done",
        "find big -maxdepth 1 -type f -delete",
        "cp -r big/. src",
        &format!("rm {}", names.join(" ")),
    ] {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let mut strace = sandbox.command("strace", &worktree);
        strace
            .args(["-e", "trace=%file", "-o"])
            .arg(&trace)
            .args([TREEFENCE, "hook"]);
        let event = Sandbox::event("PreToolUse", &worktree, call).to_string();
        assert_eq!(run(&mut strace, &event).answer(), Answer::Pass, "{command}");
        let calls = fs::read_to_string(&trace).unwrap().lines().count();
        assert!(calls < 300, "{calls} calls for {command:.80}");
    }
}
