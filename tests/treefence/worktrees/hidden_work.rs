//! Work that looks rebuildable, merged or unchanged, and is not.

use std::fs;

use serde_json::json;

use crate::support::fixture::{column, read, script};
use crate::support::{Sandbox, TREEFENCE, write};

#[test]
fn only_what_a_tool_provably_made_goes_without_a_rescue() {
    let sandbox = Sandbox::new();
    let ignored = "data/\ntarget/\nvenv/\n*.o\n*.class\n.gradle/\n.coverage\n";
    write(sandbox.main.join(".git/info/exclude"), ignored);
    sandbox.sh(
        &sandbox.main,
        "mkdir crate && touch crate/Cargo.toml src/a.c src/A.java && git add . && git commit -qm more",
    );
    let cases = [
        ("crate/target/debug/a", "clean"),
        ("target/CACHEDIR.TAG target/debug/a", "clean"),
        ("venv/pyvenv.cfg venv/lib/a", "clean"),
        ("src/a.o src/A$1.class", "clean"),
        ("data/app/node_modules/a/b", "clean"),
        ("data/target/labels.csv", "ignored"),
        ("target/labels.csv", "ignored"),
        ("venv/notes.txt", "ignored"),
        ("src/vendor.o", "ignored"),
        ("data/first.class", "ignored"),
        (".gradle/gradle.properties", "ignored"),
        (".coverage", "ignored"),
        ("venv/pyvenv.cfg venv/src/lib/.git/HEAD", "changed"),
        ("node_modules/lib/.hg/store", "changed"),
        ("src/.git/HEAD", "changed"),
    ];
    for (number, (files, _)) in cases.iter().enumerate() {
        let worktree = sandbox.create(&format!("n{number:02}"));
        for file in files.split(' ') {
            write(worktree.join(file), "contents");
        }
    }
    assert_eq!(
        column(&sandbox.list()["worktrees"], "state"),
        cases.map(|(_, state)| state)
    );
    sandbox.treefence(&sandbox.main, &["prune"]).ok();
    for (number, (files, state)) in cases.into_iter().enumerate() {
        let name = format!("n{number:02}");
        let worktree = sandbox.main.join(".claude/worktrees").join(&name);
        assert_eq!(worktree.exists(), state == "changed", "{files}");
        if state == "changed" {
            sandbox.treefence(&sandbox.main, &["remove", &name]).ok();
        }
        let restored = sandbox.treefence(&sandbox.main, &["restore", &name]);
        assert_eq!(restored.code == 0, state != "clean", "{files}");
        if state != "clean" {
            assert_eq!(
                read(worktree.join(files.rsplit(' ').next().unwrap())),
                "contents"
            );
        }
    }
}

#[test]
fn a_repository_deep_in_a_rebuildable_folder_is_found_before_deleting() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    let deep = "node_modules/a/node_modules/@b/c/vendor/lib";
    sandbox.sh(
        &worktree,
        &format!("git init -q {deep} && git -C {deep} commit -qm fix --allow-empty && touch node_modules/z"),
    );
    assert!(
        sandbox
            .treefence(&sandbox.main, &["prune"])
            .ok()
            .contains("kept x")
    );
    sandbox.treefence(&sandbox.main, &["remove", "x"]).ok();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(
        sandbox.git(&worktree.join(deep), &["log", "--format=%s"]),
        "fix"
    );
    assert!(!worktree.join("node_modules/z").exists());
}

#[test]
fn no_merge_driver_makes_a_commit_look_merged() {
    let drivers = [
        (
            "git config merge.ours.driver true; echo '* merge=ours' > .gitattributes",
            "echo own >> list",
        ),
        (
            "git config merge.keep.driver true; git config merge.default keep",
            "echo own >> list",
        ),
        (
            "echo '* merge=union' > .git/info/attributes",
            "sed -i.old 1d list && rm list.old",
        ),
    ];
    for (driver, change) in drivers {
        let sandbox = Sandbox::new();
        sandbox.sh(
            &sandbox.main,
            &format!("{driver}; seq 20 > list; git add .; git commit -qm list"),
        );
        let [unmerged, squashed] = ["a", "b"].map(|name| sandbox.create(name));
        sandbox.sh(&unmerged, &format!("{change}; git commit -qam own"));
        sandbox.sh(
            &squashed,
            "seq 20 | sed s/10/ten/ > list; git commit -qam ten",
        );
        sandbox.sh(
            &sandbox.main,
            "seq 20 | sed 's/10/ten/; 1s/1/one/' > list; git commit -qam both",
        );
        assert_eq!(
            column(&sandbox.list()["worktrees"], "state"),
            ["unpushed", "merged"],
            "{driver}"
        );
    }
}

#[test]
fn what_git_drops_as_it_stores_a_file_is_rescued() {
    let cases = [
        (
            "git config filter.f.clean 'sed /OUT/d'; echo 'doc filter=f' > .gitattributes",
            "text\nOUT\n",
        ),
        (
            "git config filter.f.clean 'sed s/pass/text/'; echo 'doc filter=f' > .gitattributes",
            "pass\n",
        ),
        ("git config core.autocrlf input", "text\r\n"),
    ];
    for (conversion, contents) in cases {
        let sandbox = Sandbox::new();
        sandbox.sh(
            &sandbox.main,
            &format!("{conversion}; echo text > doc; git add .; git commit -qm doc"),
        );
        let [worktree, _untouched] = ["x", "y"].map(|name| sandbox.create(name));
        write(worktree.join("doc"), contents);
        assert_eq!(
            sandbox.sh(&worktree, "git add doc; git status --porcelain"),
            ""
        );
        sandbox.treefence(&sandbox.main, &["prune"]).ok();
        assert_eq!(column(&sandbox.list()["rescues"], "name"), ["x"]);
        sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
        assert_eq!(read(worktree.join("doc")), contents);
    }
}

#[test]
fn line_ends_that_a_checkout_converts_are_no_work() {
    let sandbox = Sandbox::new();
    sandbox.git(&sandbox.main, &["config", "core.autocrlf", "true"]);
    assert!(read(sandbox.create("x").join("README.md")).contains('\r'));
    sandbox.treefence(&sandbox.main, &["prune"]).ok();
    assert_eq!(
        sandbox.list(),
        json!({"worktrees": [], "overlaps": [], "rescues": []})
    );
}

#[test]
fn empty_folders_come_back() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    let folders = "src/empty uploads/tmp new/empty";
    sandbox.sh(&worktree, &format!("mkdir -p {folders} && touch new/file"));
    sandbox.treefence(&sandbox.main, &["remove", "x"]).ok();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    sandbox.sh(&worktree, &format!("rmdir {folders}"));
}

#[test]
fn what_is_written_after_the_survey_is_rescued_too() {
    let late = "echo late > new; echo late > README.md; mkdir -p d/e; echo late > d/e/f";
    for earlier in ["true", "echo early > new"] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.create("x");
        sandbox.sh(&worktree, earlier);
        // The survey asks for the reflog after it has looked at the files.
        let git = sandbox.sh(&sandbox.root, "command -v git");
        let folder = worktree.display();
        script(
            sandbox.tmp.join("git"),
            &format!(
                "case \"$*\" in *reflogs*) (cd {folder} 2>&- && {{ {late}; }});; esac\nexec {git} \"$@\""
            ),
        );
        sandbox.sh(
            &sandbox.main,
            &format!("PATH=$TMPDIR:$PATH {} remove x", TREEFENCE),
        );
        sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
        assert_eq!(
            sandbox.sh(&worktree, "cat new README.md d/e/f"),
            "late\nlate\nlate"
        );
    }
}

#[test]
fn worktrees_are_followed_when_they_or_the_repository_are_renamed() {
    let sandbox = Sandbox::new();
    for name in ["edited", "renamed"] {
        write(sandbox.create(name).join("new"), "work");
    }
    sandbox.sh(
        &sandbox.main,
        "git worktree add -q trees/mine && touch trees/mine/new",
    );
    sandbox.sh(
        &sandbox.main,
        "cd .claude/worktrees && mv renamed other && cd && mv repo moved",
    );
    let moved = sandbox.home.join("moved");
    let report = sandbox.treefence(&moved, &["prune"]).ok();
    for name in ["edited", "other"] {
        assert!(
            report.contains(&format!("kept {name}: it holds 1 changed file")),
            "{report}"
        );
    }
    let list = sandbox.treefence(&moved, &["list", "--json"]).json();
    assert_eq!(column(&list["worktrees"], "state"), ["changed"; 3]);
    let reused = sandbox
        .hook("WorktreeCreate", &moved, json!({"name": "edited"}))
        .ok();
    assert_eq!(
        sandbox.git(reused.as_ref(), &["status", "--porcelain"]),
        "?? new"
    );
}

#[test]
fn prune_keeps_a_worktree_whose_whole_disk_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.settings("[worktrees]\nlocation = '~/disk/trees'");
    let worktree = sandbox.create("x");
    fs::rename(sandbox.home.join("disk"), sandbox.home.join("away")).unwrap();
    assert!(
        sandbox
            .treefence(&sandbox.main, &["prune"])
            .ok()
            .contains("may have moved")
    );
    fs::rename(sandbox.home.join("away"), sandbox.home.join("disk")).unwrap();
    assert_eq!(sandbox.git(&worktree, &["status", "-sb"]), "## worktree-x");
}

#[test]
fn old_trash_hides_no_later_commit() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    let key = treefence::files::name_for(worktree.to_str().unwrap());
    write(
        worktree.with_file_name(format!(".treefence-trash-{key}/old")),
        "",
    );
    sandbox.git(&worktree, &["switch", "-qd"]);
    let commit = sandbox.commit(&worktree, "later");
    fs::remove_dir_all(&worktree).unwrap();
    sandbox.treefence(&sandbox.main, &["prune"]).ok();
    sandbox.collect_garbage();
    assert_eq!(
        sandbox.git(&sandbox.main, &["log", "-1", "--format=%s", &commit]),
        "later"
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs mount namespaces"]
fn a_mount_keeps_its_worktree() {
    let sandbox = Sandbox::new();
    write(sandbox.main.join("node_modules/data"), "main's");
    let point = sandbox.create("x").join("node_modules/a b");
    fs::create_dir_all(&point).unwrap();
    let report = sandbox.sh(
        &sandbox.main,
        &format!(
            "unshare -rm sh -c 'mount --bind node_modules \"{}\" && {TREEFENCE} prune && ! {TREEFENCE} remove x'",
            point.display()
        ),
    );
    assert!(report.contains("kept x: it has a mount at"), "{report}");
    assert_eq!(read(sandbox.main.join("node_modules/data")), "main's");
}
