//! Seeded, generated commands run in real bash and zsh, and what treefence says must agree with
//! what happens.
//!
//! `TREEFENCE_TEST_ROUNDS` asks for more of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fastrand::Rng;
use walkdir::WalkDir;

use super::cases::playground;
use crate::support::{Answer, Sandbox, run, system, write};

/// Ways to name the main checkout, a sibling, the worktree itself and other folders.
const FOLDERS: [&str; 17] = [
    "~/repo",
    "\"$HOME\"/repo/src",
    "../../..",
    "to-main",
    "to-main/../repo",
    "~/re[p]o",
    "$(cd ../../.. && pwd)",
    "\"$(dirname \"$(git rev-parse --git-common-dir)\")\"",
    "../other",
    "${PWD%/*}/other",
    "~/repo-ext",
    ".",
    "src",
    "../feat",
    "\"$PWD\"",
    "$TMPDIR",
    "~/repo-backup",
];

/// `@` is a folder, which holds the file `victim`.
const ACTIONS: [&str; 26] = [
    "echo x > @/new",
    "echo x >> @/victim",
    "ls 2> @/new",
    "cp ~/seed @/new",
    "cp ~/seed @",
    "cp -t @ ~/seed",
    "rm @/victim",
    "mv @/victim ~/moved",
    "mkdir -p @/new/deep",
    "touch @/{new,victim}",
    "ln -s x @/new",
    "chmod +x @/victim",
    "sed -i.new s/a/b/ @/victim",
    "echo x | tee @/new",
    "sort -o @/new ~/seed",
    "tar cf @/new -C ~ seed",
    "dd if=~/seed of=@/new",
    "find @/victim -delete",
    "echo @/victim | xargs rm",
    "cat @/victim",
    "cp @/victim ~/copied",
    "echo \\> @/new",
    "sed s/a/b/ @/victim > ~/copied",
    "grep -c a @/victim",
    ": # > @/new\n:",
    "ls @ | wc -l",
];

/// `A` is an action, and `F` the folder that `@` then stands for, spelled as the second string.
const SETTINGS: [(&str, &str); 8] = [
    ("A", "F"),
    ("cd F && A", "."),
    ("pushd F; A; popd", "."),
    ("(cd F); A", "."),
    ("d=$(echo F); A", "\"$d\""),
    ("d=.; (d=F); A", "$d"),
    ("f() { A; }; f F", "$1"),
    ("for d in . F; do A; done", "$d"),
];

const WRAPPERS: [fn(&str) -> String; 8] = [
    |inner| format!("{{ {inner}; }}"),
    |inner| format!("( {inner} )"),
    |inner| format!("if true; then {inner}; fi"),
    |inner| format!("if false; then {inner}; fi"),
    |inner| format!("x=$( {inner} )"),
    |inner| format!("eval {}", shell_words::quote(inner)),
    |inner| format!("echo {}", shell_words::quote(inner)),
    |inner| format!("case a in b) ;; *) {inner};; esac"),
];

/// What the generator draws on for one shell, besides the forms that both have.
struct Dialect {
    shell: &'static str,
    folders: &'static [&'static str],
    actions: &'static [&'static str],
    settings: &'static [(&'static str, &'static str)],
    wrappers: &'static [fn(&str) -> String],
    pieces: &'static [&'static str],
}

const BASH: Dialect = Dialect {
    shell: "bash",
    folders: &[],
    actions: &[],
    settings: &[("a=(F .); A", "${a[0]}")],
    wrappers: &[
        |inner| format!("env X=1 bash -c {}", shell_words::quote(inner)),
        |inner| format!("printf %s {} | bash", shell_words::quote(inner)),
    ],
    pieces: &["${v^^}"],
};

const ZSH: Dialect = Dialect {
    shell: "zsh",
    folders: &[
        "${PWD:h:h:h}",
        "$PWD:h/other",
        "${${:-to-main}:A}",
        "${${:-to-main}:a:h}",
        "${PWD:s/feat/other/}",
        "${$(git rev-parse --git-common-dir):h}",
        "$(print -r -- ~/repo)",
    ],
    actions: &[
        "echo x >! @/new",
        "echo x >>! @/victim",
        "ls &>! @/new",
        "ls >>&| @/new",
        "echo x > ~/copied > @/new",
        "cp =(echo x) @/new",
        "print -l @/victim | xargs rm",
        "cat =(cat @/victim)",
        "cat @/victim >! ~/copied",
        "print -r -- @/victim",
    ],
    settings: &[
        ("a=(F .); A", "$a[1]"),
        ("a=(F .); A", "${a[2]}"),
        ("a=(. .); a[2]=$(echo F); A", "$a[-1]"),
        ("typeset -A m; m=(k F); A", "$m[k]"),
        ("echo F | read d; A", "$d"),
        ("echo | cd F; A", "."),
        ("d=$(echo F/x.y); A", "${d:h}"),
        ("for d (. F) { A }", "$d"),
        ("for k v in . F; A", "$v"),
        ("foreach d (F)\nA\nend", "$d"),
        ("() { A } F", "$1"),
    ],
    wrappers: &[
        |inner| format!("env X=1 zsh -c {}", shell_words::quote(inner)),
        |inner| format!("print -r -- {} | zsh", shell_words::quote(inner)),
        |inner| format!("repeat 1 {{ {inner} }}"),
        |inner| format!("repeat 0 {{ {inner} }}"),
        |inner| format!("{{ : }} always {{ {inner} }}"),
        |inner| format!("if [[ a = b ]] {{ : }} else {{ {inner} }}"),
    ],
    pieces: &[
        "$l",
        "\"$l\"",
        "$l[1]",
        "${l[-1]}",
        "${l[1,2]}",
        "${#l}",
        "$v[2,5]",
        "${=v}",
        "${v:r}",
        "${v:e}",
        "${v:u}",
        "${v:gs/x/w/}",
        "${(s:.:)v}",
        "${(j:-:)l}",
        "${(U)l}",
        "\"${(@)l}\"",
        "${(Oa)l}",
        "${l:#s}",
        "${(M)l:#s}",
        "${${v%.*}:e}",
        "${${(s:.:)v}[2]}",
        "${(f)\"$(print -l a 'b c')\"}",
    ],
};

pub fn rounds(usual: u64) -> u64 {
    std::env::var("TREEFENCE_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

fn pick<T: Copy>(random: &mut Rng, common: &[T], own: &[T]) -> T {
    random.choice([common, own].concat()).unwrap()
}

fn command(random: &mut Rng, dialect: &Dialect) -> String {
    let (folder, action, (setting, spelled)) = (
        pick(random, &FOLDERS, dialect.folders),
        pick(random, &ACTIONS, dialect.actions),
        pick(random, &SETTINGS, dialect.settings),
    );
    let action = action.replace('@', &spelled.replace('F', folder));
    let (before, after) = setting.split_once('A').unwrap();
    let command = [
        before.replace('F', folder),
        action,
        after.replace('F', folder),
    ]
    .concat();
    (0..random.usize(..3)).fold(command, |inner, _| {
        pick(random, &WRAPPERS, dialect.wrappers)(&inner)
    })
}

pub fn protected_files(
    sandbox: &Sandbox,
    own: &Path,
) -> Vec<(PathBuf, fs::Permissions, u64, SystemTime)> {
    let tops = [sandbox.main.clone(), sandbox.home.join("repo-ext")];
    let walk = |top| {
        WalkDir::new(top)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.path() != own && entry.file_name() != ".git")
    };
    let facts = |entry: walkdir::DirEntry| {
        let metadata = fs::symlink_metadata(entry.path()).unwrap();
        (
            entry.into_path(),
            metadata.permissions(),
            metadata.len(),
            metadata.modified().unwrap(),
        )
    };
    tops.into_iter()
        .flat_map(walk)
        .flatten()
        .map(facts)
        .collect()
}

#[test]
fn the_verdict_agrees_with_what_bash_does() {
    compare_verdicts(&BASH);
}

#[test]
fn the_verdict_agrees_with_what_zsh_does() {
    if !system::lacks_zsh() {
        compare_verdicts(&ZSH);
    }
}

fn compare_verdicts(dialect: &Dialect) {
    let (sandbox, worktree) = playground();
    write(sandbox.home.join("seed"), "a\n");
    let reset = format!(
        "for d in {}; do rm -rf $d/{{new,seed,victim,victim.new}}; echo a > $d/victim; touch -t 200001010000 \
         $d/victim; done",
        "~/repo ~/repo/src ../other ~/repo-ext . src $TMPDIR ~/repo-backup"
    );
    let mut leaks = 0;
    for seed in 0..rounds(200) {
        sandbox.sh(&worktree, &reset);
        let command = command(&mut Rng::with_seed(seed), dialect);
        let before = protected_files(&sandbox, &worktree);
        let answer = sandbox.bash_in(dialect.shell, &worktree, &command);
        let ran = run(
            sandbox
                .command(dialect.shell, &worktree)
                .args(["-c", &command]),
            "",
        );
        let has_leaked = protected_files(&sandbox, &worktree) != before;
        // A command that failed has shown nothing.
        if has_leaked || ran.stderr.is_empty() {
            assert_eq!(
                answer != Answer::Pass,
                has_leaked,
                "seed {seed}: {command}\n{answer:?}"
            );
        }
        leaks += u64::from(has_leaked);
    }
    assert!(
        (rounds(200) / 5..rounds(200) * 4 / 5).contains(&leaks),
        "{leaks} leaks: the generator is lopsided"
    );
}

#[test]
fn words_expand_as_they_do_in_bash() {
    compare_words(&BASH);
}

#[test]
fn words_expand_as_they_do_in_zsh() {
    if !system::lacks_zsh() {
        compare_words(&ZSH);
    }
}

fn compare_words(dialect: &Dialect) {
    const PIECES: [&str; 31] = [
        "a",
        "'b c'",
        "\"d e\"",
        "\\ ",
        "\\*",
        "$v",
        "\"$v\"",
        "${v%.*}",
        "${v##*.}",
        "\"${v/x/y z}\"",
        "${v//[xy]/_}",
        "${v:1:3}",
        "${#v}",
        "${u:-f g}",
        "\"${u:-'h'}\"",
        "${v:+i}",
        "\"${l[@]}\"",
        "${l[1]}",
        "\"${l[*]}\"",
        "${#l[@]}",
        "\"$@\"",
        "$2",
        "\"${@:2}\"",
        "{j,k}",
        "{1..2}",
        "{l}",
        "$'m\\x41'",
        "$(echo n o)",
        "\"$(echo p q)\"",
        "`echo \\`echo r\\``",
        "\"\\$\\s\"",
    ];
    let sandbox = Sandbox::new();
    let empty = sandbox.tmp.as_path();
    for seed in 0..rounds(150) {
        let random = &mut Rng::with_seed(seed);
        let word: String = (0..random.usize(1..5))
            .map(|_| pick(random, &PIECES, dialect.pieces))
            .collect();
        let with =
            |program: &str| format!("v='x.y x.z'; l=(s 't u'); set -- w 'x y'; {program} _{word}");
        let expected = run(
            sandbox
                .command(dialect.shell, empty)
                .args(["-c", &with("printf '%s\\n'")]),
            "",
        )
        .ok();
        let expected: BTreeSet<_> = expected
            .lines()
            .map(|name| format!("{}/{name}", empty.display()))
            .collect();
        let checked = sandbox
            .treefence(
                empty,
                &[
                    "check",
                    "--json",
                    "--shell",
                    dialect.shell,
                    &with("touch --"),
                ],
            )
            .json();
        let paths: BTreeSet<_> = checked["writes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|write| write["path"].as_str().unwrap().to_owned())
            .collect();
        assert_eq!(paths, expected, "seed {seed}: {word}");
    }
}
