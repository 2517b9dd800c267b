//! PowerShell: generated commands in real pwsh, the real client, limits and the log.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use fastrand::Rng;
use serde_json::json;

use super::against_bash::{protected_files, rounds};
use super::cases::playground;
use crate::support::client::{self, call};
use crate::support::system::lacks;
use crate::support::{Answer, Sandbox, write};

/// Expressions for the main checkout, a sibling, the worktree itself and other folders.
const FOLDERS: [&str; 13] = [
    r#""$HOME/repo""#,
    "(Join-Path $env:HOME repo src)",
    r"(Resolve-Path ..\..\..)",
    r#""$PWD/to-main""#,
    r"(Get-Item .).Parent.Parent.Parent.FullName",
    r#"((Split-Path $PWD) + '/other')"#,
    "('{0}/repo-ext' -f $HOME)",
    "(Get-Location)",
    r"(Convert-Path src)",
    r"(Get-Item ..\feat)",
    "$env:TMPDIR",
    "([IO.Path]::Combine($HOME, 'repo-backup'))",
    r#""$PWD/../feat/src""#,
];

/// `$d` is a folder, which holds the file `victim`.
const ACTIONS: [&str; 26] = [
    r"'x' > $d\new",
    r"Write-Warning x 3>> $d/victim",
    r"Set-Content -Value x $d\new",
    r"'x' | Out-File -App -FilePath:$d\victim",
    r"copy ~\seed $d",
    r"Copy-Item -Dest $d\new ~/seed",
    r"$p = @{ Path = '~/seed'; Destination = $d }; cpi @p",
    r"move $d\victim ~\moved -Force",
    r"ren $d\victim new",
    r"del $d\vic*",
    r"gci $d -Filter victim | ri",
    r"gci $d | ? Name -eq victim | % { clc $_.FullName }",
    r"ni $d -Name new -Type Directory",
    r#"[IO.File]::AppendAllText("$d/victim", 'x')"#,
    r"(gi $d\victim).Delete()",
    r"pushd $d; ni new; popd",
    r#"touch "$d/new""#,
    r#"bash -c "echo > $d/new""#,
    r"gc $d\victim | Set-Content ~\copied",
    r"copy $d\victim ~\copied",
    r"Set-Content ~\copied $d\victim",
    r"del $d\victim -WhatIf",
    r"gci $d | ? { $_.Name -eq 'nothing' } | del",
    r"pushd $d; popd; ni ~\copied -Force",
    r"'x' # > $d\new",
    r"if (Test-Path $d\nothing) { ni $d\new }",
];

/// `A` is an action, and `F` its folder.
const SETTINGS: [&str; 6] = [
    "$d = F; A\n",
    "$D = $PWD; & { $d = F }; A\n",
    "function f($e, $d) { A\n}; f -d F 1",
    "foreach ($d in $PWD, F) { A\n}",
    "F | % { $d = $_; A\n}",
    "$t = @{ k = F }; $d = $t.k; A\n",
];

const WRAPPERS: [fn(&str) -> String; 8] = [
    |inner| format!("& {{ {inner} }}"),
    |inner| format!("$null = $( {inner} )"),
    |inner| format!("if (1 -eq 1) {{ {inner} }}"),
    |inner| format!("if ('a' -like 'b*') {{ {inner} }}"),
    |inner| format!("try {{ {inner} }} finally {{ }}"),
    |inner| format!("iex '{}'", inner.replace('\'', "''")),
    |inner| format!("echo '{}'", inner.replace('\'', "''")),
    |inner| format!("switch (2) {{ 1 {{ }} default {{ {inner} }} }}"),
];

/// Runs each line of its input, which is a command as JSON, since pwsh takes long to start.
const DRIVER: &str = "$start = $PWD
    while ($line = [Console]::In.ReadLine()) {
        Set-Location $start; $Error.Clear()
        try { & ([scriptblock]::Create(($line | ConvertFrom-Json))) *> $null } catch { }
        [Console]::WriteLine('errors: ' + $Error.Count)
    }";

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    *random.choice(choices).unwrap()
}

fn command(random: &mut Rng) -> String {
    let (before, after) = pick(random, &SETTINGS).split_once('A').unwrap();
    let folder = pick(random, &FOLDERS);
    let action = pick(random, &ACTIONS).to_owned();
    let command = [
        before.replace('F', folder),
        action,
        after.replace('F', folder),
    ]
    .concat();
    (0..random.usize(..3)).fold(command, |inner, _| pick(random, &WRAPPERS)(&inner))
}

#[test]
fn the_verdict_agrees_with_the_disk() {
    if lacks("pwsh", "command -v pwsh") {
        return;
    }
    let (sandbox, worktree) = playground();
    write(sandbox.home.join("seed"), "a\n");
    let mut pwsh = sandbox.command("pwsh", &worktree);
    pwsh.args(["-NoProfile", "-NonInteractive", "-Command", DRIVER]);
    pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let mut pwsh = pwsh
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = pwsh.stdin.take().unwrap();
    let mut lines = BufReader::new(pwsh.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let reset = "for d in ~/repo ~/repo/src ../other ~/repo-ext . src $TMPDIR ~/repo-backup; do
        rm -rf $d/new $d/seed $d/victim; echo a > $d/victim; touch -t 200001010000 $d/victim; done";
    let (mut leaks, mut failures) = (0, 0);
    for seed in 0..rounds(200) {
        sandbox.sh(&worktree, reset);
        let command = command(&mut Rng::with_seed(seed));
        let before = protected_files(&sandbox, &worktree);
        let answer = sandbox.powershell(&worktree, &command);
        writeln!(input, "{}", json!(command)).unwrap();
        let has_failed = lines.find(|line| line.starts_with("errors: ")).unwrap() != "errors: 0";
        let has_leaked = protected_files(&sandbox, &worktree) != before;
        // A command that failed has shown nothing.
        if has_leaked || !has_failed {
            assert_eq!(
                answer != Answer::Pass,
                has_leaked,
                "seed {seed}: {command}\n{answer:?}"
            );
        }
        leaks += u64::from(has_leaked);
        failures += u64::from(has_failed);
    }
    drop(input);
    pwsh.wait().unwrap();
    let is_balanced = leaks > rounds(200) / 8 && failures < rounds(200) / 5;
    assert!(
        is_balanced,
        "{leaks} leaks and {failures} failures: the generator is lopsided"
    );
}

#[test]
fn input_past_a_limit_is_refused_and_long_loops_pass() {
    let (sandbox, worktree) = playground();
    for command in [
        "(".repeat(5000),
        "\"$(".repeat(5000),
        "-not ".repeat(5000),
        "a;".repeat(500_000),
        format!("$a = 'x'; {}", "$a = \"$a$a\"; ".repeat(50)),
        "$a = 'iex $a'; iex $a".to_owned(),
    ] {
        let refusal = sandbox.powershell(&worktree, &command).denied();
        assert!(refusal.contains("the limit of"), "{refusal}");
    }
    for command in [
        "1..1000000 | % { 1..1000 | % { ni \"f$_\" } }",
        "while ($true) { $i++; $s += 'x'; ni \"f$i\" }",
        "function Walk($d) { gci $d | % { Walk $_ } }; Walk ~/repo",
        &format!("$sum = 1{}", " + 1".repeat(20_000)),
    ] {
        assert_eq!(sandbox.powershell(&worktree, command), Answer::Pass);
    }
}

#[test]
fn the_log_has_the_writes_but_no_secret_and_no_here_string() {
    let (sandbox, worktree) = playground();
    for command in [
        "$env:API_TOKEN = 'hidden'; ni a",
        "$env:DB_PASSWORD=\"hidden\"; ni a",
        "$password = 'hidden'; ni a",
        "ConvertTo-SecureString 'hidden' -AsPlainText -Force; ni a",
        "Connect-It -Password hidden -ApiKey:hidden; ni a",
        "irm $url -Headers @{ Authorization = 'Bearer hidden' } -OutFile a",
        "[Environment]::SetEnvironmentVariable('API_TOKEN', 'hidden'); ni a",
        "@'\nit's hidden\n'@ | Set-Content a",
    ] {
        let call = json!({"tool_name": "PowerShell", "tool_input": {"command": command}});
        sandbox.hook("PostToolUse", &worktree, call).ok();
        let record = sandbox.log().pop().unwrap();
        assert_eq!(record["writes"], json!([worktree.join("a")]), "{command}");
        assert!(!record.to_string().contains("hidden"), "{record}");
    }
}

#[test]
fn check_reads_powershell() {
    let (sandbox, worktree) = playground();
    let args = [
        "check",
        "--json",
        "--shell",
        "powershell",
        r"ni a; ri ..\other\notes.txt",
    ];
    let checked = sandbox.treefence(&worktree, &args).json();
    assert_eq!(checked["writes"][1]["cause"], "other-worktree");
    assert_eq!(checked["writes"][1]["text"], r"ri ..\other\notes.txt");
}

#[test]
fn an_install_without_the_matcher_is_told() {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    let start = || sandbox.hook("SessionStart", &sandbox.main, json!({})).ok();
    assert_eq!(start(), "");
    let file = sandbox.claude_config().join("settings.json");
    write(
        &file,
        fs::read_to_string(&file)
            .unwrap()
            .replace("PowerShell|", ""),
    );
    assert!(start().contains("PowerShell") && start().contains("treefence install"));
    let doctor = sandbox.treefence(&sandbox.main, &["doctor"]);
    assert!(
        doctor.code == 1 && doctor.stdout.contains("covers PowerShell"),
        "{doctor:?}"
    );
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    assert_eq!(start(), "");
}

#[test]
#[ignore = "needs the Claude Code client and pwsh"]
fn the_client_is_refused_and_an_unseen_write_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.home, &["install"]).ok();
    write(sandbox.main.join("README.md"), "an edit");
    let mut client = client::command(&sandbox);
    client.args(["--worktree", "x", "--allowedTools=PowerShell"]);
    client
        .env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1")
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let commands = [
        format!("git -C {} checkout -- README.md", sandbox.main.display()),
        r"Copy-Item README.md ..\..\..\copied".to_owned(),
        "Set-Content own x".to_owned(),
        "python3 -c \"import os; open(os.getcwd().split('.cl')[0] + 'unseen', 'w')\"".to_owned(),
    ];
    let steps = commands.map(|command| call("PowerShell", json!({"command": command})));
    let transcript = client::play(&mut client, vec![("main", steps.into())]);
    let results = transcript.of("main");
    let are_refused: Vec<_> = results
        .iter()
        .map(|it| it.text.contains("treefence: `"))
        .collect();
    assert_eq!(are_refused, [true, true, false, false], "{results:#?}");
    assert_eq!(
        fs::read_to_string(sandbox.main.join("README.md")).unwrap(),
        "an edit"
    );
    assert!(sandbox.main.join(".claude/worktrees/x/own").exists());
    let log = fs::read_to_string(sandbox.state().join("log.jsonl")).unwrap();
    assert!(
        log.contains(sandbox.main.join("unseen").to_str().unwrap()),
        "{log}"
    );
}
