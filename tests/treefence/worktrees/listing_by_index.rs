//! `list` reads the index and the commit graph itself. Its answers must be git's.

use std::path::Path;

use serde_json::Value;

use crate::support::{Sandbox, system};

const FILES: &str = "
    mkdir -p a/b c; seq 5 | tee a/one a/b/two c/three 'odd *name' run; chmod +x run
    printf '\\0' > binary; ln -s run link; : > empty
    printf '*.log\\nbuild/\\n' >> .gitignore; echo '!keep.log' > a/.gitignore
    echo secret >> .git/info/exclude
    git add .; git commit -qm files";

const STEPS: [&str; 37] = [
    "seq 6 > a/one",
    "seq 5 | tac > a/b/two",
    "cp -p c/three old; seq 5 | tac > c/three; touch -r old c/three; rm old",
    "touch -t 202001010000 a/one binary",
    "printf '\\0\\1' > binary",
    "echo x > empty",
    "echo x >> 'odd *name'",
    "chmod -x run",
    "chmod +x c/three",
    "rm a/one",
    "rm -r a/b",
    "rm link; ln -s nur link",
    "rm run; mkdir run; echo x > run/inside",
    "rm -r c; echo x > c",
    "rm -r c; ln -s a c",
    "echo x > new",
    "mkdir -p fresh/deep; echo x | tee fresh/deep/file fresh/out.log",
    "mkdir -p hollow/inside",
    "echo x > a/b/out.log",
    "echo x > a/keep.log",
    "printf '\\xef\\xbb\\xbf!one.log\\r\\ntwo \\r\\n' > c/.gitignore; touch c/one.log c/two c/Two",
    "echo x > secret",
    "mkdir build; echo x > build/out",
    "mkdir -p node_modules/x; echo x > node_modules/x/index.js",
    "git init -q a/nested",
    "git init -q c",
    "git add -A",
    "echo x > planned; git add -N planned",
    "git rm -q --cached c/three",
    "git mv a/one a/uno",
    "git update-index --assume-unchanged a/one",
    "git update-index --skip-worktree c/three",
    "git sparse-checkout set a",
    "git commit -qam step",
    "git update-index --split-index",
    "git update-index --index-version 4",
    "for n in $(seq 120); do echo x > many$n; done",
];

/// What `list --json` says of each worktree's files and commits.
fn listed(sandbox: &Sandbox) -> Vec<[Value; 3]> {
    let list = sandbox.list();
    let worktrees = list["worktrees"].as_array().unwrap().iter();
    worktrees
        .map(|worktree| ["state", "state_detail", "changes"].map(|key| worktree[key].clone()))
        .collect()
}

/// Git does not check the index's last bytes, but our reader does, and then leaves all to git.
fn spoil_checksum(sandbox: &Sandbox, worktree: &Path) {
    sandbox.sh(
        worktree,
        "index=$(git rev-parse --git-path index); cp -p $index $index.old
         printf spoilt | dd of=$index bs=1 seek=$(($(wc -c < $index) - 6)) conv=notrunc
         touch -r $index.old $index",
    );
}

#[test]
fn random_edits_are_listed_the_same_with_and_without_our_reader() {
    let sandbox = Sandbox::new();
    sandbox.sh(&sandbox.main, FILES);
    let mut random = fastrand::Rng::with_seed(16);
    let mut scripts = Vec::from(STEPS.map(str::to_owned));
    for _ in 0..60 {
        let steps = (0..random.usize(2..6)).map(|_| STEPS[random.usize(..STEPS.len())]);
        scripts.push(Vec::from_iter(steps).join("\n"));
    }
    let mut worktrees = Vec::new();
    for (number, script) in scripts.iter().enumerate() {
        let worktree = sandbox.worktree(&format!("w{number:03}"));
        sandbox.sh(&worktree, &format!("set +e\n{script}\ntrue"));
        worktrees.push(worktree);
    }
    let ours = listed(&sandbox);
    for worktree in &worktrees {
        spoil_checksum(&sandbox, worktree);
    }
    for ((ours, gits), script) in ours.iter().zip(listed(&sandbox)).zip(&scripts) {
        assert_ne!(gits[0], "unknown", "{script}");
        assert_eq!(*ours, gits, "{script}");
    }
}

#[test]
fn ahead_behind_and_files_are_gits_in_a_random_history() {
    let sandbox = Sandbox::new();
    let mut checkouts = vec![sandbox.main.clone()];
    checkouts.extend((0..6).map(|number| sandbox.worktree(&format!("w{number}"))));
    let mut random = fastrand::Rng::with_seed(16);
    for step in 0..60 {
        let [here, other] = [(); 2].map(|()| &checkouts[random.usize(..checkouts.len())]);
        // Git picks the newest of several merge bases, so no two commits share a time.
        let clock = format!("export GIT_COMMITTER_DATE='{} +0000'", 2_000_000_000 + step);
        let change = match random.u8(..4) {
            0 => format!("git merge -q --no-edit {}", sandbox.head(other)),
            _ => format!("echo x > f{step}; git add .; git commit -qm {step}"),
        };
        sandbox.sh(here, &format!("{clock}; {change}"));
    }
    for ([.., changes], worktree) in listed(&sandbox).iter().zip(&checkouts[1..]) {
        let counts = sandbox.sh(worktree, "git rev-list --left-right --count main...HEAD");
        assert_eq!(
            counts,
            format!("{}\t{}", changes["behind"], changes["ahead"])
        );
        let files = sandbox.sh(worktree, "git diff --name-only main...HEAD");
        assert_eq!(changes["files"], Value::from_iter(files.lines()));
    }
}

#[test]
fn a_repository_with_sha256_and_reftable_is_listed() {
    if system::lacks("git with reftable", "git init -h | grep -q ref-format") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "rm -rf .git; git init -q --object-format=sha256 --ref-format=reftable
         git add .; git commit -qm start",
    );
    sandbox.worktree("a");
    sandbox.sh(&sandbox.worktree("b"), "echo 'old = 2' > src/app.py");
    let [a, b] = &listed(&sandbox)[..] else {
        panic!("there are two worktrees")
    };
    assert_eq!(a[0], "clean");
    assert_eq!(b[1], "1 changed file (src/app.py)");
}
