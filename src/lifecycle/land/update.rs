//! Moving the target's branch and files to the merged commit.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::side::Side;
use crate::checkout::records;
use crate::file_lock::FileLock;
use crate::files;
use crate::git::Git;
use crate::lifecycle::tree::{self, Copier};

/// The next landing waits for `lock`, and so for a git that outlives this one.
pub fn fast_forward(target: &Side, start: &str, merged: &str, lock: &FileLock) -> Result<()> {
    let mark = records::folder(target.checkout)?.join(records::UPDATING);
    if tree::exists(&mark)? {
        stage_what_was_written(target, start, merged)?;
    }
    files::replace(&mark, b"")?;
    let output = target
        .git()
        .args(["merge", "--quiet", "--ff-only", "--no-overwrite-ignore"])
        // The person's settings could turn either on.
        .args(["--no-autostash", "--no-squash", merged])
        .output_undisturbed(lock)?;
    if output.status.code().is_some() {
        fs::remove_file(mark)?;
    }
    if !output.status.success() {
        bail!(
            "git did not update this checkout. Clear what is in its way, then land it again.\n{}",
            output.stderr.trim().to_str_lossy().replace('\t', "  ")
        );
    }
    Ok(())
}

/// A git that was killed has written some files but not the index. It would now take them for the
/// person's edits.
fn stage_what_was_written(target: &Side, start: &str, merged: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    Copier::new(&target.dirs.own, scratch.path()).copy(Path::new("index"))?;
    let as_merged = || {
        let git = target.git().config("core.splitIndex", "false");
        git.env("GIT_INDEX_FILE", scratch.path().join("index"))
    };
    let names = |git: Git, args: &[&str]| git.args(args).args(["--name-only", "-z"]).paths();
    as_merged().args(["read-tree", "--reset", merged]).run()?;
    as_merged()
        .args(["update-index", "-q", "--refresh"])
        .run()?;
    let mut others = HashSet::<_>::from_iter(names(as_merged(), &["diff-files"])?);
    others.extend(names(target.git(), &["diff-index", "--cached", start])?);
    let mut written = names(
        target.git(),
        &["diff-tree", "-r", "--diff-filter=d", start, merged],
    )?;
    written.retain(|path| !others.contains(path));
    let stage = target
        .git()
        .args(["update-index", "--add", "--replace", "-z", "--stdin"]);
    stage.stdin_paths(written)?.run()
}
