//! The parser against pwsh's own, and the walker on a Windows file system in memory.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::parse::{Problem, parse, parse_watched};
use crate::analysis::{self, Options};
use crate::machine::{Disk, MemoryFileSystem};
use crate::path::Platform;
use crate::programs::Table;
use crate::protocol::Shell;

const CASES: &str = include_str!("../../../tests/cases/powershell.txt");
const HARD_SYNTAX: &str = include_str!("hard_syntax.txt");
/// Reads a JSON list of scripts, and prints what pwsh's parser makes of each.
const OUTLINER: &str = "
[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
$outlines = [Collections.Generic.List[object]]::new()
foreach ($text in [Console]::In.ReadToEnd() | ConvertFrom-Json -DateKind String) {
    [object[]] $problems = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($text, [ref] $null, [ref] $problems)
    [string[]] $rows = @(foreach ($node in $tree.FindAll({ $true }, $true)) {
            switch ($node.GetType().Name) {
                CommandAst {
                    $role = 'name'
                    foreach ($word in $node.CommandElements) { $role + ' ' + $word.Extent.Text; $role = 'argument' }
                }
                FileRedirectionAst { 'redirect ' + $node.Location.Extent.Text }
                InvokeMemberExpressionAst { foreach ($word in $node.Arguments) { 'method argument ' + $word.Extent.Text } }
            }
        })
    if ($problems) { $outlines.Add($null) } else { $outlines.Add($rows) }
}
ConvertTo-Json -InputObject $outlines -Depth 3 -Compress
";

/// The words of each command, redirect and method call, or null for a syntax error.
fn outline(text: &str) -> Value {
    let rows = RefCell::new(Vec::new());
    let note = |role: &str, word: &str| rows.borrow_mut().push(format!("{role} {word}"));
    let parsed = parse_watched(text, Some(&note));
    let mut rows = rows.into_inner();
    rows.sort();
    if parsed.problem.is_some() {
        Value::Null
    } else {
        json!(rows)
    }
}

#[test]
fn the_parser_agrees_with_pwshs_own() {
    let cases = CASES.lines().filter(|line| !line.starts_with('#'));
    let commands = cases.filter_map(|line| Some(line.split_once(' ')?.1));
    let mut texts: Vec<_> = commands
        .chain(HARD_SYNTAX.lines())
        .map(str::to_owned)
        .collect();
    for text in &mut texts {
        *text = text
            .replace('⏎', "\n")
            .replace("@MAIN@", "/main")
            .replace("@WT@", "/own");
        *text = text.replace("@TMP@", "/tmp").replace("@EXT@", "/ext");
    }
    let home = tempfile::tempdir().unwrap();
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-NonInteractive", "-Command", OUTLINER]);
    pwsh.env("HOME", home.path())
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let Ok(mut pwsh) = pwsh.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
        let notice = b"skipped the_parser_agrees_with_pwshs_own: it needs pwsh\n";
        return io::stderr().write_all(notice).unwrap();
    };
    serde_json::to_writer(pwsh.stdin.take().unwrap(), &texts).unwrap();
    let output = pwsh.wait_with_output().unwrap().stdout;
    let outlines: Vec<Option<Vec<String>>> = serde_json::from_slice(&output).unwrap();
    assert_eq!(outlines.len(), texts.len());
    let mut wrong = Vec::new();
    for (text, mut theirs) in texts.iter().zip(outlines) {
        theirs.iter_mut().for_each(|rows| rows.sort());
        if outline(text) != json!(theirs) {
            wrong.push(format!(
                "{text}\n  ours {}\n  pwsh {}",
                outline(text),
                json!(theirs)
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_parser_keeps_the_statements_before_an_error() {
    let parsed = parse("a; b\nif (c) { d");
    assert_eq!(parsed.script.body.len(), 2);
    assert!(matches!(
        parsed.problem,
        Some(Problem::Syntax { expected: "}", .. })
    ));
}

#[test]
fn windows_has_its_own_paths_and_aliases() {
    for (command, expected) in [
        (r"cp a.txt C:\REPO\", "/c/Repo/a.txt"),
        (r"rm -r -fo ..\deps", "/c/Repo/deps"),
        (r"ls .. -File | rm", "/c/Repo/Main.txt"),
        (r"mkdir \Repo\new", "/c/Repo/new"),
        (r"'x' | tee \\?\C:\Repo\b", "/c/Repo/b"),
        (r"'x' > nul; 'x' > $null", ""),
        (r"sc $PWD\..\b x", "/c/Repo/b"),
        (r"cd..; ni b", "/c/Repo/b"),
        (r"cd\; ni b", "/c/b"),
        (r"$env:out = 'C:\Repo'; ni $env:OUT\b", "/c/Repo/b"),
        (r"ni \\host\share\b", "//host/share/b"),
        (
            r"ni -Type Junction j -Target C:\Repo\deps; ni j\b",
            "/c/Repo/w/j /c/Repo/deps/b",
        ),
        (r"[IO.File]::WriteAllText('..\b', '')", "/c/Repo/b"),
        (
            r"[IO.File]::Delete([IO.Path]::Combine('x', 'C:\Repo', 'b'))",
            "/c/Repo/b",
        ),
        (r"cmd /c copy a.txt ..\b", "/c/Repo/b"),
        (r"& 'C:\Git\bin\bash.exe' -c 'touch /c/Repo/b'", "/c/Repo/b"),
        (r#"powershell.exe -NoProfile "ni C:\Repo\b""#, "/c/Repo/b"),
    ] {
        let files = MemoryFileSystem::default()
            .file("/c/Repo/Main.txt", "")
            .dir("/c/Repo/deps")
            .file("/c/Repo/w/a.txt", "");
        let platform = Platform::Windows {
            home: "/c/Users/me".into(),
            temp: "/c/Temp".into(),
        };
        let options = Options {
            cwd: Path::new(r"C:\Repo\w"),
            table: &Table::default(),
            watches_reads: false,
            in_hindsight: false,
            kept_names: Vec::new(),
        };
        let disk = Disk::on(platform, files);
        let analysis = analysis::of_command_on(disk, Shell::PowerShell, command, &options);
        let paths: Vec<_> = analysis.writes().map(|it| it.path.to_string()).collect();
        assert_eq!(paths.join(" "), expected, "{command}");
    }
}
