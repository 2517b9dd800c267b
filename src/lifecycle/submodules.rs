//! Bringing submodules into a new worktree, and their commits out of a landed one.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::tree;
use crate::checkout::GitDirs;
use crate::git::{self, Git};

/// Checks out in `root` the submodules that `source` has checked out, cloning them from there to
/// need no network.
pub(super) fn populate(source: &Path, root: &Path) -> Result<()> {
    for (name, path) in declared(root)? {
        let is_there = tree::entry(root, &path)?.is_some_and(|found| found.is_dir());
        if is_there && let Some(original) = GitDirs::of(&source.join(&path))? {
            check_out(root, &name, &path, &original.own)?;
            populate(&source.join(&path), &root.join(&path))?;
        }
    }
    Ok(())
}

/// Gives each submodule that is checked out in `target` the commit that it has in `source`, whose
/// repository goes with the worktree.
pub(super) fn share_commits(source: &Path, target: &Path) -> Result<()> {
    for (_, path) in declared(source)? {
        let (source, target) = (source.join(&path), target.join(&path));
        if let (Some(from), Some(to)) = (GitDirs::of(&source)?, GitDirs::of(&target)?) {
            Git::in_git_dir(&to.own)
                .config("protocol.file.allow", "always")
                .args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"])
                .args(["--no-write-fetch-head", "--no-auto-maintenance"])
                .arg(&from.own)
                .arg("HEAD")
                .run()?;
            share_commits(&source, &target)?;
        }
    }
    Ok(())
}

fn declared(root: &Path) -> Result<Vec<(String, PathBuf)>> {
    if !tree::exists(&root.join(".gitmodules"))? {
        return Ok(Vec::new());
    }
    let query = [
        "config",
        "-z",
        "--file",
        ".gitmodules",
        "--get-regexp",
        r"^submodule\..*\.path$",
    ];
    let output = Git::hookless(root).args(query).query()?.unwrap_or_default();
    let pairs = git::records(&output).filter_map(|record| {
        let (key, path) = str::from_utf8(record).ok()?.split_once('\n')?;
        Some((
            key.strip_prefix("submodule.")?
                .strip_suffix(".path")?
                .to_owned(),
            path.into(),
        ))
    });
    Ok(pairs.collect())
}

fn check_out(root: &Path, name: &str, path: &Path, original: &Path) -> Result<()> {
    // Settings given with `-c`, because `submodule init` would write to the config that all
    // checkouts share.
    let update = |git: Git| {
        let git = git.args([
            "-c",
            &format!("submodule.{name}.active=true"),
            "--literal-pathspecs",
        ]);
        git.args(["submodule", "--quiet", "update", "--checkout", "--"])
            .arg(path)
            .run()
    };
    let folder = root.join(path);
    if tree::exists(&folder.join(".git"))? {
        return update(Git::hookless(root));
    }
    let local_url = format!("submodule.{name}.url={}", original.display());
    let cloned =
        update(Git::hookless(root).args(["-c", "protocol.file.allow=always", "-c", &local_url]));
    let Some(clone) = GitDirs::of(&folder)? else {
        return cloned;
    };
    if let Some(url) = Git::in_git_dir(original)
        .args(["config", "remote.origin.url"])
        .query_text()?
    {
        let git = || Git::in_git_dir(&clone.own);
        let fetch = [
            "fetch",
            "--quiet",
            "--prune",
            "--no-recurse-submodules",
            "origin",
        ];
        git()
            .args(["remote", "set-head", "origin", "--delete"])
            .run()?;
        git()
            .args(["-c", "protocol.file.allow=always"])
            .args(fetch)
            .arg("+refs/remotes/origin/*:refs/remotes/origin/*")
            .run()?;
        git()
            .args(["config", "--", "remote.origin.url", &url])
            .run()?;
    }
    // The commit may be newer than any that the original has.
    cloned.or_else(|_| update(Git::hookless(root)))
}
