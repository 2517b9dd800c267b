//! The Claude Code program on PATH.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::subprocess;

/// Older clients drop a hook's `args`, and so never run `treefence hook`.
pub const OLDEST_SUPPORTED: Version = Version([2, 1, 139]);

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3]);

pub struct Client {
    pub program: PathBuf,
    pub version: Version,
}

impl Client {
    pub fn on_path() -> Result<Self> {
        let program = which::which("claude")
            .ok()
            .context("`claude` is not on PATH")?;
        let ran = subprocess::run(Command::new(&program).arg("--version"), b"", Some(PATIENCE))
            .context("`claude --version` failed")?;
        let printed = String::from_utf8_lossy(&ran.stdout);
        // A launcher may print lines of its own first.
        let version = printed
            .lines()
            .rev()
            .find_map(Version::parse)
            .context("`claude --version` printed no version")?;
        Ok(Self { program, version })
    }

    /// Why treefence cannot work with this client.
    pub fn objection(&self) -> Option<String> {
        if self.version >= OLDEST_SUPPORTED {
            return None;
        }
        Some(format!(
            "Claude Code {} cannot run treefence's hooks, which need {OLDEST_SUPPORTED} or later",
            self.version
        ))
    }
}

impl Version {
    /// Reads a line such as `2.1.139 (Claude Code)`.
    fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split(['.', ' ', '-', '+']).map(str::parse);
        let mut next = || numbers.next()?.ok();
        Some(Self([next()?, next()?, next()?]))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}
