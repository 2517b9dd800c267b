//! A worktree's submodules, each of which has a repository of its own that dies with the worktree.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::tree;
use crate::checkout::GitDirs;
use crate::git::{self, Git};

/// Checks out in `root` the submodules that `source` has checked out, cloning them from there to need no network.
pub(super) fn populate(source: &Path, root: &Path) -> Result<()> {
    for (name, path) in declared(root)? {
        let is_there = tree::entry(root, &path)?.is_some_and(|found| found.is_dir());
        if let Some(original) = GitDirs::of(&source.join(&path))?.filter(|_| is_there) {
            check_out(root, &name, &path, &original.own)?;
            populate(&source.join(&path), &root.join(&path))?;
        }
    }
    Ok(())
}

fn declared(root: &Path) -> Result<Vec<(String, PathBuf)>> {
    if !root.join(".gitmodules").is_file() {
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
    let output = Git::hookless(root).args(query).output()?;
    let pairs = git::records(&output.stdout).filter_map(|record| {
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
    // Settings given with `-c`, because `submodule init` would write to the config that all checkouts share.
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
    if folder.join(".git").exists() {
        return update(Git::hookless(root));
    }
    let local_url = format!("submodule.{name}.url={}", original.display());
    let cloned =
        update(Git::hookless(root).args(["-c", "protocol.file.allow=always", "-c", &local_url]));
    let Some(clone) = GitDirs::of(&folder)? else {
        return cloned;
    };
    if let Ok(url) = Git::in_git_dir(original)
        .args(["config", "remote.origin.url"])
        .text()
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

/// The names of the submodules with commits that neither a remote nor the main checkout's submodule has.
pub(super) fn with_own_commits(git: &GitDirs) -> Result<Vec<String>> {
    let modules = git.own.join("modules");
    let mut names = Vec::new();
    if !modules.is_dir() {
        return Ok(names);
    }
    let is_repository =
        |folder: &Path| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
    let may_lead_to_one =
        |path: &Path| path.ends_with("modules") || !path.parent().is_some_and(is_repository);
    for found in WalkDir::new(&modules)
        .into_iter()
        .filter_entry(|found| may_lead_to_one(found.path()))
    {
        let folder = found?.into_path();
        let name = folder.strip_prefix(&modules)?;
        if is_repository(&folder)
            && has_own_commits(&folder, &git.common.join("modules").join(name))?
        {
            names.push(name.display().to_string());
        }
    }
    Ok(names)
}

fn has_own_commits(git_dir: &Path, original: &Path) -> Result<bool> {
    // With the reflog, since `submodule update` moves a detached HEAD away from new commits without a word.
    let unpushed = Git::in_git_dir(git_dir)
        .args(["rev-list", "--all", "--reflog", "--not", "--remotes"])
        .bytes()?;
    if unpushed.is_empty() {
        return Ok(false);
    }
    let unknown = Git::in_git_dir(original)
        .args(["rev-list", "--stdin", "--not", "--all"])
        .stdin(&unpushed)?;
    Ok(!unknown.bytes().is_ok_and(|unknown| unknown.is_empty()))
}
