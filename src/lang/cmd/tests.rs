//! Windows' paths, programs and cmd, started from Git Bash on a file system in memory.

use std::path::Path;

use super::parse::{Problem, parse};
use crate::analysis::{self, Analysis, Options};
use crate::machine::{Disk, MemoryFileSystem};
use crate::path::{Platform, from_native};
use crate::programs::Table;
use crate::protocol::Shell;

const BATCH_FILE: &str = "@echo off\r\nset \"OUT=%~dp0..\"\r\nif \"%1\"==\"\" goto :eof\r\n\
    call :wipe %1\r\nexit /b\r\n:wipe\r\nif exist a.txt (\r\n  del \"%OUT%\\%~1\"\r\n) else (\r\n  \
    del never\r\n)\r\n";

fn analyze(command: &str) -> Analysis {
    let files = MemoryFileSystem::default()
        .file("/c/Repo/Main.txt", "")
        .dir("/d")
        .dir("/c/Repo/deps")
        .dir("/c/Repo/my dir")
        .file("/c/Repo/w/a.txt", "")
        .file("/c/Repo/w/src/b.rs", "")
        .file("/c/Repo/w/Clean.cmd", BATCH_FILE)
        .link("/c/Repo/w/pkg/deps", r"\\?\C:\Repo\deps");
    let platform = Platform::Windows {
        home: "/c/Users/me".into(),
        temp: "/c/Temp".into(),
    };
    let options = Options {
        cwd: Path::new(r"c:\repo\W"),
        table: &Table::default(),
        watches_reads: false,
        in_hindsight: false,
        kept_names: Vec::new(),
    };
    analysis::of_command_on(Disk::on(platform, files), Shell::Bash, command, &options)
}

/// Each line is a command, ` => `, and the paths that it writes. `@` is `/c/Repo`.
fn check(cases: &str) {
    let mut wrong = Vec::new();
    for line in cases.lines().map(str::trim).filter(|it| !it.is_empty()) {
        let (command, expected) = line.split_once(" =>").unwrap();
        let analysis = analyze(command);
        let paths = analysis.writes().map(|it| it.path.to_string());
        let paths: Vec<_> = paths
            .map(|it| from_native(Path::new(&it)).into_owned())
            .collect();
        let written = paths.join(" ").replace("/c/Repo", "@");
        if written != expected.trim() {
            wrong.push(format!("{command}: {written}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_spelling_of_a_path_leads_to_one_file() {
    check(
        r#"
        echo > /c/repo/MAIN.TXT => @/Main.txt
        echo > 'C:\REPO/main.txt. ' => @/Main.txt
        echo > '\\?\c:\repo\x' => @/x
        echo > '\repo\x' => @/x
        echo > ../main.txt:stream => @/Main.txt
        echo > /tmp/x; echo > ~/x => /c/Temp/x /c/Users/me/x
        echo > nul; echo > /dev/null => @/w/nul
        echo > '\\host\share\a\..\x' => //host/share/x
        echo > PKG/Deps/x; echo > pkg/deps/../x => @/deps/x @/w/pkg/x
        cd 'C:\repo' && touch "$PWD/x" => @/x
        touch "$(cygpath -u 'C:\repo')/x" "$(cygpath -wa ..)"/y => @/x @/y
        rm C:/repo/*.txt => @/Main.txt
        cp 'src\b.rs' 'C:\repo\new\' => @/new/b.rs
        'C:\Program Files\Git\usr\bin\TOUCH.EXE' ../x => @/x
        "#,
    );
}

#[test]
fn only_a_recursive_removal_enters_a_junction() {
    check(
        r#"
        rm -rf pkg => @/deps @/w/pkg
        rm -rf pkg/deps => @/deps @/w/pkg/deps
        rm pkg/deps => @/w/pkg/deps
        mv pkg old => @/w/old @/w/pkg
        cmd //c rd //s //q pkg => @/w/pkg
        cmd //c 'rmdir pkg\deps' && rm -rf pkg => @/w/pkg/deps @/w/pkg
        cmd //c 'mklink /J Up .. & del up\x' => @/w/Up @/x
        "#,
    );
}

#[test]
fn cmd_is_followed() {
    check(
        r#"
        cmd //c copy a.txt /c/repo => @/a.txt
        cmd //c copy a.txt '..\my dir' => @/my dir/a.txt
        cmd.exe /C 'cd /d C:\repo && echo x>y 2>nul' => @/y
        cmd //c 'cd.. & del/q *.TXT' => @/Main.txt
        cmd //c 'cd D:\ & del a & cd /d D:\ & del b' => @/w/a /d/b
        cmd //c 'pushd .. & popd & md x' => @/w/x
        cmd //c 'echo "a > b" ^> c 2>&1' =>
        cmd //c 'ren ..\main.txt b' => @/b @/Main.txt
        cmd //c 'move src\*.rs ..' => @/b.rs @/w/src/b.rs
        cmd //c 'copy a.txt + b ..\c' => @/c
        cmd //c 'if exist none (del a) else del b & del c' => @/w/b @/w/c
        cmd //c 'for %f in (..\*.txt) do del %~ff' => @/Main.txt
        D=/c/repo cmd //c 'type nul > %d%\x' => @/x
        cmd //v:on //c 'set D=..& del !D!\x' => @/x
        cmd //c 'bash -c "touch /tmp/x nul" & echo > nul' => /c/Temp/x @/w/nul
        ./clean.CMD x; ./clean.cmd => @/x
        cmd //c clean y => @/y
        "#,
    );
}

#[test]
fn windows_programs_are_described() {
    check(
        r#"
        robocopy src /c/repo/deps //E //LOG:log => @/w/log @/deps @/deps/b.rs
        robocopy .. . main.txt //MOV => @/w/main.txt @/Main.txt
        robocopy src .. //MIR //L =>
        xcopy a.txt '..\' //Y => @/a.txt
        attrib +r ../main.txt; attrib ../x => @/Main.txt
        icacls .. //grant me:F //T; icacls .. => @
        where git; findstr x ../main.txt =>
        "#,
    );
}

#[test]
fn any_text_is_walked_without_a_panic() {
    assert_eq!(parse(&"(".repeat(500)).err(), Some(Problem::TooDeep));
    let pieces: Vec<&str> = "if |for |in |do |else |(|)|%|~|!|\"|^|>|&|\n|:|é|a|1| |\\|/|set |=|\
        call |goto |cd |copy |ren |start |C:|..|*|clean "
        .split('|')
        .collect();
    let mut seed = 1_usize;
    for _ in 0..2000 {
        let mut text = String::new();
        for _ in 0..12 {
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
            text += pieces[(seed >> 16) % pieces.len()];
        }
        let analysis = analyze(&format!("cmd //v:on //c '{text}'"));
        assert!(analysis.commands().next().is_some(), "{text}");
    }
}
