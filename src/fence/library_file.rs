//! The library on disk. The binary carries it, and writes it out under a name made from its
//! contents.
//!
//! No version is ever deleted or rewritten: a process that still names it would get a loader error
//! in every program that it starts.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use bstr::ByteSlice;

use crate::{dirs, files};

/// Empty on a system for which there is no library.
const CONTENTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fence.so"));
const VERSION: &str = env!("TREEFENCE_LIBRARY_HASH");

/// A folder from which programs can load the library, with the library in it.
pub fn install() -> Result<PathBuf> {
    ensure!(!CONTENTS.is_empty(), "it needs Linux on x86-64 or AArch64");
    let user = rustix::process::geteuid().as_raw();
    let shared = [env::temp_dir(), "/var/tmp".into()];
    let fallbacks = shared.map(|folder| folder.join(format!("treefence-{user}")));
    let mut first_error = None;
    for folder in dirs::state()
        .map(|state| state.join("lib"))
        .into_iter()
        .chain(fallbacks)
    {
        match try_folder(&folder, user) {
            Ok(()) => return Ok(folder),
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    Err(first_error.unwrap_or_else(|| anyhow!("there is no folder for the library")))
}

/// The library in `folder`. After an upgrade it may have to be written first.
pub fn in_folder(folder: &Path) -> Result<PathBuf> {
    ensure!(
        folder.is_absolute() && folder.is_dir(),
        "{} is gone",
        folder.display()
    );
    let file = folder.join(format!("fence-{VERSION}.so"));
    if !fs::metadata(&file).is_ok_and(|found| found.len() == CONTENTS.len() as u64) {
        files::replace(&file, CONTENTS)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(file)
}

fn try_folder(folder: &Path, user: u32) -> Result<()> {
    let shown = folder.display();
    let bytes = folder.as_os_str().as_encoded_bytes();
    ensure!(
        bytes.find_byteset(" :$").is_none(),
        "LD_PRELOAD cannot name {shown}"
    );
    files::create_private_dir(folder).with_context(|| format!("cannot create {shown}"))?;
    // Whoever may write there can run code as us.
    let found = fs::symlink_metadata(folder)?;
    ensure!(
        found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0,
        "{shown} is not yours alone"
    );
    let file = in_folder(folder)?;
    let script = r#"
        while read -r line; do case $line in *"${0##*/}") exit; esac; done </proc/self/maps
        exit 1"#;
    let trial = Command::new("/bin/sh")
        .args(["-c", script])
        .arg(&file)
        .env("LD_PRELOAD", &file)
        .stdin(Stdio::null())
        .output()?;
    let said = trial.stderr.trim().as_bstr();
    ensure!(
        trial.status.success() && said.is_empty(),
        "programs cannot load a library from {shown}: {said}"
    );
    Ok(())
}
