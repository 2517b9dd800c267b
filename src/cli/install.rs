//! `treefence install` and `treefence uninstall`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use clap::Args;

use super::output::PLAIN;
use super::show;
use super::status::Status;
use crate::checkout::{Checkout, paths};
use crate::file_lock::FileLock;
use crate::settings::Settings;
use crate::settings::claude::{self, Scope};
use crate::setup::client::Client;
use crate::setup::edit;
use crate::setup::hooks::{self, Plan, WORKTREE_EVENTS};
use crate::sys::path::canonicalize;
use crate::{dirs, files, git, text};

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// Add treefence's hooks to Claude Code's settings
#[derive(Args)]
#[command(after_help = "Example:\n  treefence install --project --worktrees")]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// Let treefence create and remove worktrees too, in place of Claude Code
    #[arg(long)]
    worktrees: bool,
}

/// Take treefence's hooks out of Claude Code's settings
#[derive(Args)]
#[command(after_help = "Example:\n  treefence uninstall --dry-run")]
pub struct Uninstall {
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
struct Target {
    /// Use the repository's .claude/settings.json, which a team commits, and not the user's
    /// settings
    #[arg(long, conflicts_with = "local")]
    project: bool,
    /// Use the repository's .claude/settings.local.json, which stays on this machine
    #[arg(long)]
    local: bool,
    /// Show the change as a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn run(self) -> Result<Status> {
        if let Ok(client) = Client::on_path()
            && let Some(objection) = client.objection()
        {
            bail!("{objection}; run `claude update` first");
        }
        let checkout = Checkout::around(&env::current_dir()?)?;
        let file = self.target.file(checkout.as_ref())?;
        let _lock = self.target.lock(&file)?;
        let (before, value) = claude::read(&file)?;
        let present = hooks::registered(&value);
        let worktree_hooks = || {
            present
                .iter()
                .filter(|hook| WORKTREE_EVENTS.contains(&hook.event.as_str()))
        };
        if self.worktrees
            && worktree_hooks()
                .any(|hook| hook.event == "WorktreeCreate" && !hook.handler.is_treefence())
        {
            bail!(
                "{} has another WorktreeCreate hook, and both would run; remove that one first",
                file.display()
            );
        }
        let settings = Settings::load(checkout.as_ref().map(Checkout::project));
        // The user's hooks also serve other repositories, which may have `private` files.
        let is_user_wide = !self.target.project && !self.target.local;
        let watches_reads = present
            .iter()
            .any(|hook| hook.handler.is_treefence() && hook.names_reading_tools());
        let plan = Plan {
            // A committed file must not hold one machine's path.
            program: if self.target.project {
                "treefence".into()
            } else {
                stable_binary_path()?
            },
            worktrees: self.worktrees || worktree_hooks().any(|hook| hook.handler.is_treefence()),
            reading_tools: !settings.private.is_empty() || (is_user_wide && watches_reads),
        };
        let after =
            edit::install(&before, &value, &plan).with_context(|| file.display().to_string())?;
        if !self.target.write(&file, &before, &after)? {
            return Ok(Status::Success);
        }
        if self.target.local
            && let Some(checkout) = &checkout
            && let Some(dirs) = &checkout.git
        {
            git::exclude(&checkout.root, &dirs.common, ".claude/settings.local.json")?;
        }
        show::line(PLAIN, format!("Installed in {}.", file.display()))?;
        if self.target.project {
            println!("Commit that file: worktrees get only committed hooks.");
            println!("Claude Code reads it only when started in that folder, not in a subfolder.");
        }
        println!(
            "Start a new Claude Code session to use it; `treefence doctor` proves that it works."
        );
        Ok(Status::Success)
    }
}

impl Uninstall {
    pub fn run(self) -> Result<Status> {
        let here = env::current_dir()?;
        let checkout = Checkout::around(&here)?;
        let file = self.target.file(checkout.as_ref())?;
        let _lock = self.target.lock(&file)?;
        let (before, value) = claude::read(&file)?;
        let after = edit::uninstall(&before, &value)?;
        if self.target.write(&file, &before, &after)? {
            let file = file.display();
            show::line(
                PLAIN,
                format!("Removed from {file}. The log and any rescues are kept."),
            )?;
        }
        Ok(Status::Success)
    }
}

impl Target {
    fn file(&self, checkout: Option<&Checkout>) -> Result<PathBuf> {
        let here = env::current_dir()?;
        let file = if self.project {
            Scope::Project.file(Some(checkout.map_or(&here, |checkout| &checkout.root)))
        } else if self.local {
            Scope::Local.file(Some(checkout.map_or(&here, Checkout::project)))
        } else {
            Scope::User.file(None)
        };
        file.context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")
    }

    /// Keeps another `install` or `uninstall` from writing between this one's read and its write.
    fn lock(&self, file: &Path) -> Result<Option<FileLock>> {
        if self.dry_run {
            return Ok(None);
        }
        // The hooks work without a state folder, so installing them does too.
        let Some(folder) = dirs::state().map(|state| state.join("locks")) else {
            return Ok(None);
        };
        if files::create_private_dir(&folder).is_err() {
            return Ok(None);
        }
        let key = paths::resolve(file);
        let lock = FileLock::acquire(&folder, key.as_os_str().as_encoded_bytes());
        Ok(Some(lock.with_context(|| {
            format!("cannot lock in {}", folder.display())
        })?))
    }

    /// Returns whether the file was changed.
    fn write(&self, file: &Path, before: &str, after: &str) -> Result<bool> {
        if before == after {
            show::line(PLAIN, format!("Nothing to change in {}.", file.display()))?;
            return Ok(false);
        }
        // `before` is decoded text. Writing it back is safe only if the file holds exactly those
        // bytes, after a byte order mark if it has one.
        let stored = files::optional(fs::read(file))?.unwrap_or_default();
        let Some(bom) = stored
            .strip_suffix(before.as_bytes())
            .filter(|bom| matches!(*bom, b"" | UTF8_BOM))
        else {
            let valid = stored
                .utf8_chunks()
                .next()
                .map_or("", |chunk| chunk.valid());
            bail!(
                "line {} of {} is not UTF-8, and would be spoilt; save the file as UTF-8",
                1 + valid.matches('\n').count(),
                file.display()
            );
        };
        if self.dry_run {
            let name = file.display().to_string();
            let mut options = diffy::DiffOptions::new();
            options
                .set_original_filename(name.clone())
                .set_modified_filename(name);
            for line in options.create_patch(before, after).to_string().lines() {
                let cells: Vec<_> = line.split('\t').map(text::inert).collect();
                writeln!(io::stdout(), "{}", cells.join("\t"))?;
            }
            return Ok(false);
        }
        files::replace(file, &[bom, after.as_bytes()].concat())
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(true)
    }
}

/// This binary's path. A package manager's link on PATH is preferred to its target, which an
/// upgrade removes.
fn stable_binary_path() -> Result<String> {
    let real = canonicalize(&env::current_exe()?)?;
    let is_this = |path: &PathBuf| {
        path.is_absolute() && canonicalize(path).is_ok_and(|target| target == real)
    };
    let path = which::which("treefence")
        .ok()
        .filter(is_this)
        .unwrap_or(real);
    path.to_str()
        .map(str::to_owned)
        .with_context(|| format!("the path {} is not valid UTF-8", path.display()))
}
