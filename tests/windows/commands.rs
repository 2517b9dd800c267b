//! Command text with Windows' paths and programs.

use std::fs;
use std::os::windows::process::CommandExt;
use std::path::Path;

use serde_json::json;
use treefence::path::from_native;

use crate::scene::{Scene, write};

#[test]
fn git_bash_spellings_lead_to_their_checkout() {
    let scene = Scene::new();
    let own = scene.create("own");
    for (folder, is_refused) in [(&scene.main, true), (&own, false)] {
        let (native, unix) = (folder.display().to_string(), from_native(folder));
        for command in [
            format!("echo x > '{unix}/new.txt'"),
            format!("rm '{}'/src/*.txt", unix.to_uppercase()),
            format!(r"echo x > '{}\src.\a.txt '", &native[2..]),
            format!(r"cd '\\?\{native}' && git.exe stash"),
            format!(r"cp 'src\a.txt' '{native}\'"),
            format!(r#"cd "$(git -C '{native}' rev-parse --show-toplevel)"; touch x"#),
            format!("robocopy src '{unix}/src' //MIR"),
            format!(r"docker run -v '{native}:/app' image"),
        ] {
            let refuses = scene.refuses(&own, "Bash", json!({"command": command}));
            assert_eq!(refuses, is_refused, "{command}");
        }
    }
}

#[test]
fn a_remedy_can_be_typed_into_git_bash() {
    let scene = Scene::new();
    let own = scene.create("own");
    let input = json!({"command": "touch ../../../x"});
    let reply = scene.call(&own, "PreToolUse", "Bash", &input);
    assert!(reply.contains("/worktrees/own/x instead"), "{reply}");
}

/// The names and texts of the files in `folder`.
fn contents(folder: &Path) -> Vec<(String, Option<Vec<u8>>)> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let files = paths.map(|path| (path.display().to_string(), fs::read(path).ok()));
    files.collect()
}

#[test]
fn cmd_is_refused_exactly_when_it_changes_the_main_checkout() {
    let scene = Scene::new();
    let own = scene.create("own");
    let target = scene.main.join("src");
    write(&own.join("put.cmd"), "@echo off\r\necho x> \"%~1\\f\"\r\n");
    let mut changes = 0;
    for command in [
        r"echo x> @\b 2>nul",
        r"copy src\a.txt @\c",
        r"copy /y @\a.txt copy.txt",
        r"cd /d @ && md d",
        r"pushd @ & popd & md d",
        r"ren @\b e",
        r"if exist @\none del @\c",
        r"if not exist @\none (del /q @\c) else echo no",
        r"put.cmd @",
        r"put.cmd src",
        r"for %f in (@\*.txt) do echo y>> %f",
        r"move @\e src",
        r"rd /s /q @\d",
    ] {
        let command = command.replace('@', r"..\..\..\src");
        let input = json!({"command": format!("cmd //c '{command}'")});
        let refuses = scene.refuses(&own, "Bash", input);
        let before = contents(&target);
        let mut cmd = scene.command("cmd", &own);
        let output = cmd.arg("/c").raw_arg(&command).output().unwrap();
        assert_eq!(
            refuses,
            contents(&target) != before,
            "{command}: {output:?}"
        );
        changes += usize::from(refuses);
    }
    assert_eq!(changes, 9);
}

#[test]
fn powershell_spellings_lead_to_their_checkout() {
    let scene = Scene::new();
    let own = scene.create("own");
    for (folder, is_refused) in [(&scene.main, true), (&own, false)] {
        let (native, unix) = (folder.display().to_string(), from_native(folder));
        for command in [
            format!(r"Set-Content '{}\new.txt' x", native.to_lowercase()),
            format!(r"cd '{native}'; rm src\*.TXT"),
            format!(r#"cd '{native}'; cp src\a.txt "$PWD\b""#),
            format!(r"gci '{native}\src' | Remove-Item"),
            format!(r"'x' > (Join-Path '{}' new.txt)", &native[2..]),
            format!(r"[IO.File]::WriteAllText('{native}\x', 'x')"),
            format!(r"git -C '{native}' reset --hard"),
            format!(r"cmd /c del '{native}\src\a.txt'"),
            format!(r"robocopy src '{native}\src' /MIR"),
            format!(r#"bash -c "touch '{unix}/nul'""#),
        ] {
            let refuses = scene.refuses(&own, "PowerShell", json!({"command": command}));
            assert_eq!(refuses, is_refused, "{command}");
        }
    }
    let input = json!({"command": r"bash -c true; 'x' > ..\..\..\nul"});
    assert!(!scene.refuses(&own, "PowerShell", input));
}
