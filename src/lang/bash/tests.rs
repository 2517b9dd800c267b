//! The parser, and the walker on a file system in memory.

use std::path::Path;

use super::Dialect;
use super::parse::{Problem, parse};
use crate::analysis::{self, Analysis, Options};
use crate::machine::{Disk, MemoryFileSystem};
use crate::path::Tail;
use crate::programs::Table;
use crate::protocol::Shell;

fn analyze(command: &str) -> Analysis {
    let mut files = MemoryFileSystem::default()
        .link("/r/w/up", "..")
        .file("/r/w/go.sh", "touch \"$1\"")
        .file("/r/w/big/z.key", "");
    for number in 0..300 {
        files = files.file(&format!("/r/w/big/{number}"), "");
    }
    let options = Options {
        cwd: Path::new("/r/w"),
        table: &Table::default(),
        watches_reads: false,
        in_hindsight: false,
        kept_names: vec!["*.key".into()],
    };
    analysis::of_command_on(Disk::new(files), Shell::Bash, command, &options)
}

fn writes(command: &str) -> Vec<String> {
    analyze(command)
        .writes()
        .map(|target| target.path.to_string())
        .collect()
}

#[test]
fn the_parser_keeps_the_commands_before_an_error() {
    let parsed = parse("a; b\nif c; then d", Dialect::Bash);
    assert_eq!(parsed.list.len(), 2);
    assert!(matches!(
        parsed.problem,
        Some(Problem::Syntax { expected: "fi", .. })
    ));
    assert_eq!(
        parse(&"{ ".repeat(200), Dialect::Bash).problem,
        Some(Problem::TooDeep)
    );
}

#[test]
fn both_sides_of_an_open_branch_are_followed() {
    let command = r#"out=build; if grep -q x notes; then out=../dist; fi; rm -r "$out""#;
    assert_eq!(writes(command), ["/r/dist", "/r/w/build"]);
}

#[test]
fn links_scripts_and_other_languages_are_followed() {
    assert_eq!(writes("echo > up/x"), ["/r/x"]);
    assert_eq!(writes("./go.sh up/x"), ["/r/x"]);
    assert_eq!(
        writes("f() { touch ../x; }; export -f f; env bash -c f"),
        ["/r/x"]
    );
    assert_eq!(writes(r#"python -c 'os.system("touch ../x")'"#), ["/r/x"]);
}

#[test]
fn only_a_found_path_stands_for_any_descendant() {
    let tail = |command| analyze(command).writes().next().unwrap().path.tail();
    assert_eq!(tail("x=$(find big); touch $x"), Tail::AnyDescendant);
    assert_eq!(
        tail("x=$(find big); touch big/$(date)$(id)"),
        Tail::UnknownName
    );
}

#[test]
fn sampling_keeps_the_names_that_it_is_told_to() {
    for command in [
        "rm big/*",
        "find big -maxdepth 1 -type f -delete",
        "cd big; ls | xargs rm",
        "cp -r big/. .",
    ] {
        let paths = writes(command);
        assert!(paths.len() < 300, "{command}");
        assert!(
            paths.iter().any(|path| path.ends_with("z.key")),
            "{command}"
        );
    }
}
