//! The guard and the check afterwards.

use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use serde_json::json;
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

use crate::scene::{Scene, write};

/// The same path if the volume has no 8.3 names.
fn short(path: &Path) -> PathBuf {
    let long: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let mut short = [0; 1024];
    // SAFETY: the input ends with a zero, and the length is the buffer's.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), 1024) };
    OsString::from_wide(&short[..length as usize]).into()
}

fn spellings(folder: &Path) -> [String; 6] {
    let text = folder.to_str().unwrap();
    [
        text.to_owned(),
        text.replace('\\', "/"),
        text.to_lowercase(),
        text.to_uppercase(),
        format!(r"\\?\{text}"),
        short(folder).to_str().unwrap().to_owned(),
    ]
}

#[test]
fn a_write_is_judged_by_its_place_in_every_spelling() {
    let scene = Scene::new();
    let (own, sibling) = (scene.create("own"), scene.create("sibling"));
    for (folder, is_refused) in [(&scene.main, true), (&sibling, true), (&own, false)] {
        for spelling in spellings(folder) {
            let path = format!(r"{spelling}\new.txt");
            assert_eq!(scene.refuses_write(&own, &path), is_refused, "{path}");
        }
    }
    assert!(!scene.refuses_write(&own, scene.home.join("note.txt")));
    assert!(!scene.refuses_write(&scene.main, scene.main.join("new.txt")));
}

#[test]
fn the_working_directory_may_have_any_spelling() {
    let scene = Scene::new();
    let own = scene.create("own");
    for cwd in spellings(&own) {
        assert!(
            scene.refuses_write(cwd.as_ref(), scene.main.join("new.txt")),
            "{cwd}"
        );
        assert!(
            !scene.refuses_write(cwd.as_ref(), own.join("new.txt")),
            "{cwd}"
        );
    }
}

#[test]
fn patterns_match_native_paths() {
    let scene = Scene::new();
    let settings = "allow = [\"docs/plans/\"]\nprotect = [\"~/keep/\"]\n";
    write(
        &scene.home.join(r".config\treefence\treefence.toml"),
        settings,
    );
    let own = scene.create("own");
    assert!(!scene.refuses_write(&own, scene.main.join(r"docs\Plans\a.md")));
    assert!(scene.refuses_write(&own, scene.main.join(r"docs\a.md")));
    assert!(scene.refuses_write(&own, scene.home.join(r"keep\a.md")));
}

#[test]
fn bash_may_write_in_the_worktree_only() {
    let scene = Scene::new();
    let own = scene.create("own");
    let refuses = |command: &str| scene.refuses(&own, "Bash", json!({"command": command}));
    assert!(refuses("echo x > ../../../new.txt"));
    assert!(refuses(&format!("cp src/a.txt '{}'", scene.main.display())));
    assert!(refuses(&format!(
        "git -C '{}' reset --hard",
        scene.main.display()
    )));
    assert!(!refuses("echo x > new.txt && git commit -am x"));
    assert!(!refuses(&format!("cp src/a.txt '{}'", own.display())));
}

#[test]
fn a_write_that_the_guard_cannot_see_is_reported() {
    let scene = Scene::new();
    let own = scene.create("own");
    let (input, leak) = (
        json!({"command": "./build.exe"}),
        scene.main.join(r"src\a.txt"),
    );
    assert!(!scene.refuses(&own, "Bash", input.clone()));
    write(&leak, "overwritten\n");
    let event = json!({
        "tool_name": "Bash", "tool_input": input, "tool_use_id": "call",
        "tool_response": {"stdout": format!("wrote {}", leak.display())},
    });
    let reply = crate::scene::ok(scene.hook(&own, "PostToolUse", event));
    assert!(reply.contains("a.txt"), "{reply}");
}

#[test]
fn powershell_may_write_in_the_worktree_only() {
    let scene = Scene::new();
    let own = scene.create("own");
    let refuses = |command: &str| scene.refuses(&own, "PowerShell", json!({"command": command}));
    let copy_to = |folder: &Path| format!(r"Copy-Item src\a.txt '{}\b.txt'", folder.display());
    assert!(refuses(r"Set-Content ..\..\..\new.txt x"));
    assert!(refuses(&copy_to(&scene.main)));
    assert!(!refuses(r"Set-Content src\new.txt x"));
    assert!(!refuses(&copy_to(&own)));
}
