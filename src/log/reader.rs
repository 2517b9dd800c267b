//! Reading the log one line at a time, so that its length costs no memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

use super::{Record, writer};
use crate::sys::file::FileId;
use crate::{dirs, files};

/// The log as it stood when it was opened. Open files are safe from rotation.
pub struct Reader {
    folder: PathBuf,
    /// The oldest first, each with the offset up to which it is read.
    files: Vec<(File, u64)>,
}

pub struct Line<'a> {
    pub record: Record<'a>,
    pub text: &'a str,
    /// How many bytes before the end of the log it starts.
    pub from_end: u64,
}

pub type Visit<'a> = &'a mut dyn FnMut(&Line) -> io::Result<()>;

impl Reader {
    pub fn open() -> io::Result<Self> {
        let mut reader = Self {
            folder: dirs::state().unwrap_or_default(),
            files: Vec::new(),
        };
        reader.files = reader.newer_files()?;
        Ok(reader)
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|(_, end)| end).sum()
    }

    /// Visits the records in the last `bytes` bytes. It can be called again, and gives the same
    /// records.
    pub fn scan(&mut self, bytes: u64, visit: Visit) -> io::Result<()> {
        let mut left = self.size();
        for (file, end) in &mut self.files {
            scan(
                file,
                left.saturating_sub(bytes).min(*end),
                *end,
                left,
                visit,
            )?;
            left -= *end;
        }
        Ok(())
    }

    /// Visits what has been appended since, also across rotations.
    pub fn catch_up(&mut self, visit: Visit) -> io::Result<()> {
        // Asked first: once a newer file exists, the older one is complete.
        let newer = self.newer_files()?;
        let unread = self
            .files
            .pop()
            .into_iter()
            .chain(newer.into_iter().map(|(file, _)| (file, 0)));
        for (mut file, start) in unread {
            let end = scan(&mut file, start, u64::MAX, 0, visit)?;
            self.files = vec![(file, end)];
        }
        Ok(())
    }

    fn newer_files(&self) -> io::Result<Vec<(File, u64)>> {
        let known = self
            .files
            .last()
            .map(|(file, _)| FileId::of_open(file))
            .transpose()?;
        let (mut newer, mut seen) = (Vec::new(), Vec::new());
        // From new to old, a rotation meanwhile can show us a file twice, but cannot hide one.
        for number in 0..writer::FILE_COUNT {
            let path = writer::file(&self.folder, number);
            let Some(file) = files::optional(File::open(path))? else {
                continue;
            };
            let id = FileId::of_open(&file)?;
            if Some(id) == known {
                break;
            }
            if !seen.contains(&id) {
                seen.push(id);
                let length = file.metadata()?.len();
                newer.insert(0, (file, length));
            }
        }
        Ok(newer)
    }
}

/// Returns where the last whole line ends. A line that is no record, as a torn one is not, is
/// passed over.
fn scan(
    file: &mut File,
    start: u64,
    end: u64,
    to_end_of_log: u64,
    visit: Visit,
) -> io::Result<u64> {
    file.seek(SeekFrom::Start(start))?;
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let (mut line, mut position) = (Vec::new(), start);
    while position < end && reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        let from_end = to_end_of_log.saturating_sub(position);
        position += line.len() as u64;
        if let Ok(text) = str::from_utf8(&line)
            && let Ok(record) = serde_json::from_str(text)
        {
            visit(&Line {
                record,
                text,
                from_end,
            })?;
        }
        line.clear();
    }
    Ok(position)
}
