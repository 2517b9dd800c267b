//! Appending to the log, and rotating it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Record;
use crate::settings::Settings;
use crate::sys::file::{FileId, lock, private_options};
use crate::{dirs, files};

const FILE_LIMIT: u64 = 8 << 20;
pub(super) const FILE_COUNT: usize = 8;

/// The file in use is number 0, and higher numbers are older.
pub(super) fn file(folder: &Path, number: usize) -> PathBuf {
    folder.join(if number == 0 {
        "log.jsonl".into()
    } else {
        format!("log.{number}.jsonl")
    })
}

/// Adds `record` unless the settings turn the log off. A failure is not the call's fault, so it
/// goes no further.
pub fn append(settings: &Settings, record: &Record) {
    if settings.log()
        && let Some(folder) = dirs::state()
        && let Err(error) = append_in(&folder, record)
    {
        tracing::warn!(%error, "cannot write the log");
    }
}

fn append_in(folder: &Path, record: &Record) -> io::Result<()> {
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, record)?;
    line.push(b'\n');
    let path = file(folder, 0);
    loop {
        let mut log = open(folder, &path)?;
        lock(&log)?;
        let metadata = log.metadata()?;
        if metadata.len() < FILE_LIMIT {
            // After a line that a kill has torn, start on a new one.
            let mut last = *b"\n";
            if metadata.len() > 0 {
                log.seek(SeekFrom::End(-1))?;
                log.read_exact(&mut last)?;
            }
            return log.write_all(&line[usize::from(&last == b"\n")..]);
        }
        // Writers that waited for the lock find the full file already moved aside.
        if files::optional(FileId::of(&path))? == Some(FileId::of_open(&log)?) {
            for number in (1..FILE_COUNT).rev() {
                files::optional(fs::rename(file(folder, number - 1), file(folder, number)))?;
            }
        }
    }
}

fn open(folder: &Path, path: &Path) -> io::Result<File> {
    let open = || {
        private_options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)
    };
    open().or_else(|_| files::create_private_dir(folder).and_then(|()| open()))
}
