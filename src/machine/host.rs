//! What a described program can ask of its surroundings, and what it can tell them.
//!
//! Paths are as the program would get them: relative to the working directory, and perhaps partly unknown.

use std::rc::Rc;

use super::git::GitFacts;
use crate::effect::{Access, Report};
use crate::limits;
use crate::path::partial::UNKNOWN_TEXT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Missing,
    File,
    Dir,
    Link,
    /// The path is not fully known, or an earlier program may have made it.
    Unknown,
}

/// Something that the command itself puts on disk, and that its later parts will find.
pub enum Entry<'a> {
    Text(Rc<str>),
    LinkTo(&'a str),
    HardLinkTo(&'a str),
    CopyOf(&'a str),
}

/// What flows through a pipe.
#[derive(Clone, Debug)]
pub struct Lines {
    pub text: Rc<str>,
    /// If false, any of the lines may be absent, and they may come in any order.
    pub exact: bool,
}

pub enum Script<'a> {
    Text(&'a str),
    File(&'a str),
}

pub trait Host {
    /// An exported variable.
    fn variable(&mut self, name: &str) -> Option<Rc<str>>;
    fn kind(&mut self, path: &str, follow: bool) -> FileKind;
    /// Absolute and without links, as far as it is known.
    fn resolve(&mut self, path: &str) -> String;
    fn link_target(&mut self, path: &str) -> Option<String>;
    fn list(&mut self, folder: &str) -> Vec<(String, FileKind)>;
    /// The text of a small file.
    fn contents(&mut self, path: &str) -> Option<Rc<str>>;
    /// Whether the command itself has written the file's text.
    fn is_fresh(&mut self, path: &str) -> bool;
    fn git_facts(&mut self) -> &mut GitFacts;
    /// Whether the command has already run, so that the disk shows what came of it.
    fn in_hindsight(&self) -> bool;

    /// Whether anyone wants to know what is read.
    fn watches_reads(&self) -> bool;

    /// Takes all of standard input.
    fn input(&mut self) -> Lines;
    /// If not, a program need not work out its output. One that prints nothing is taken to print unknown text.
    fn output_matters(&self) -> bool;
    fn print(&mut self, lines: Lines);
    /// A path that stands for anything below `folder`, for a program that finds files there.
    fn anything_below(&mut self, folder: &str) -> String;

    fn access(&mut self, access: Access, path: &str);
    /// Writes `text` to a file, as a redirect does.
    fn write_text(&mut self, path: &str, text: Rc<str>, append: bool);
    fn remember(&mut self, path: &str, entry: Entry);
    fn report(&mut self, report: Report);

    /// These three last until the program ends.
    fn change_dir(&mut self, folder: &str);
    fn set_variable(&mut self, name: &str, value: Option<&str>);
    fn clear_variables(&mut self);

    fn run(&mut self, folder: &str, argv: &[String]);
    /// Runs a new shell. `args` starts with `$0`.
    fn run_shell(&mut self, script: Script, args: &[String]);
}

impl dyn Host + '_ {
    pub fn is_dir(&mut self, path: &str) -> bool {
        self.kind(path, true) == FileKind::Dir
    }

    pub fn access_all(&mut self, access: Access, paths: &[&str]) {
        paths.iter().for_each(|path| self.access(access, path));
    }

    /// For an option's value, where `-` is standard output.
    pub fn write_unless_stdout(&mut self, path: &str) {
        if path != "-" {
            self.access(Access::Write, path);
        }
    }

    pub fn print_lines(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>, exact: bool) {
        let mut text = String::new();
        for line in lines {
            text.extend([line.as_ref(), "\n"]);
        }
        self.print(Lines {
            text: text.into(),
            exact,
        });
    }
}

impl Lines {
    pub fn exact(text: impl Into<Rc<str>>) -> Self {
        Self {
            text: text.into(),
            exact: true,
        }
    }

    pub fn unknown() -> Self {
        Self::exact(UNKNOWN_TEXT)
    }
}

/// The names of one folder's `entries`, with one unknown name for the plain files past the limit.
pub fn sample(entries: Vec<(String, FileKind)>) -> impl Iterator<Item = String> {
    let mut files = 0;
    entries.into_iter().filter_map(move |(name, kind)| {
        files += usize::from(kind == FileKind::File);
        if kind != FileKind::File || files <= limits::FILES_OF_A_FOLDER {
            Some(name)
        } else if files == limits::FILES_OF_A_FOLDER + 1 {
            Some(UNKNOWN_TEXT.to_owned())
        } else {
            None
        }
    })
}
