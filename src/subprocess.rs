//! Running a program that may hang, or leave a server behind.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Output};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wait_timeout::ChildExt;

use crate::sys;

/// Runs `command` to its end, or ends it and its children after `limit`.
///
/// Its streams are files, since a server that it leaves running would hold a pipe open for ever.
pub fn run(command: &mut Command, input: &[u8], limit: Option<Duration>) -> Result<Output> {
    run_on(command, file_with(input)?, limit)
}

pub fn run_on(command: &mut Command, input: File, limit: Option<Duration>) -> Result<Output> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(input);
    command
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    if limit.is_some() {
        sys::process::detach(command);
    }
    tracing::debug!(?command);
    let mut child = command.spawn().context("it cannot be started")?;
    if let Some(limit) = limit
        && child.wait_timeout(limit)?.is_none()
    {
        sys::process::terminate_group(&mut child)?;
        child.wait_timeout(Duration::from_secs(1))?;
        bail!("it took more than {} seconds", limit.as_secs());
    }
    Ok(Output {
        status: child.wait()?,
        stdout: contents(stdout)?,
        stderr: contents(stderr)?,
    })
}

/// A file to give to a program as its input, so that neither side can block on a full pipe.
pub fn file_with(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
