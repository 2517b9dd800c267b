//! Lines for the person that wait for an event whose message they will see.
//!
//! The client shows a message only from the session's own hooks. One from a subagent's hook stays
//! in that subagent's transcript, and one from WorktreeRemove is dropped.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::store::NEWS;
use crate::files;

#[derive(Clone, Copy)]
pub enum Audience<'a> {
    Session(&'a str),
    /// Whichever session of this repository comes next.
    Repository(&'a Path),
}

impl<'a> Audience<'a> {
    fn key(self) -> &'a [u8] {
        match self {
            Self::Session(id) => id.as_bytes(),
            Self::Repository(path) => path.as_os_str().as_encoded_bytes(),
        }
    }
}

pub fn post(audience: Audience, lines: &[String]) {
    if lines.is_empty() {
        return;
    }
    if let Some(path) = NEWS.path(audience.key())
        && let Err(error) = append(&path, &(lines.join("\n") + "\n"))
    {
        tracing::warn!(%error, "cannot keep a message for later");
    }
}

/// The lines that have waited, each once.
pub fn take(audience: Audience) -> Vec<String> {
    let Some(path) = NEWS.path(audience.key()) else {
        return Vec::new();
    };
    let text = files::take(&path);
    let mut lines = Vec::new();
    for line in text.lines().map(str::to_owned) {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    files::create_private_dir(path.parent().unwrap_or(path))?;
    let mut file = File::options().append(true).create(true).open(path)?;
    file.write_all(text.as_bytes())
}
