//! Standard input and output, followed because they may carry paths or commands.

use std::mem;
use std::rc::Rc;

use super::view::View;
use crate::path::partial::{UNKNOWN_TEXT, is_known};

/// Output past this size is taken as unknown.
const LONGEST_OUTPUT: usize = 32 << 20;

/// What flows through a pipe.
#[derive(Clone, Debug)]
pub struct Lines {
    pub text: Rc<str>,
    /// If false, any of the lines may be absent, and they may come in any order.
    pub exact: bool,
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

pub struct Streams {
    pub input: Input,
    /// `None` while nothing would use it.
    pub(super) output: Option<Output>,
    /// Whether the running program's output is accounted for. If it is not when the program ends,
    /// the program is taken to have printed unknown text.
    pub is_output_described: bool,
}

impl Default for Streams {
    fn default() -> Self {
        Self {
            input: Input::new(Lines::unknown()),
            output: None,
            is_output_described: false,
        }
    }
}

#[derive(Clone)]
pub enum Input {
    /// A resolved path, read only if something asks for it.
    File(String),
    Lines {
        lines: Lines,
        taken: usize,
    },
}

impl Input {
    pub fn new(lines: Lines) -> Self {
        Self::Lines { lines, taken: 0 }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        match self {
            Self::File(_) => 0,
            Self::Lines { taken, .. } => *taken,
        }
    }
}

/// The streams as a program uses them.
pub struct Stdio<'a> {
    pub(super) streams: &'a mut Streams,
    pub(super) view: &'a View,
    pub(super) open_branches: u32,
}

impl Stdio<'_> {
    /// Takes the rest of the input. Unknown input never runs out.
    pub fn input(&mut self) -> Lines {
        let (lines, taken) = self.open_input();
        let text = match mem::replace(taken, lines.text.len()) {
            0 => Rc::clone(&lines.text),
            from if from == lines.text.len() && !is_known(&lines.text) => UNKNOWN_TEXT.into(),
            from => lines.text[from..].into(),
        };
        Lines {
            text,
            exact: lines.exact,
        }
    }

    /// Takes one line, and returns it without its newline.
    pub fn input_line(&mut self) -> Option<String> {
        let (lines, taken) = self.open_input();
        let line = lines.text[*taken..].split_inclusive('\n').next()?;
        *taken += line.len();
        Some(line.strip_suffix('\n').unwrap_or(line).to_owned())
    }

    /// All of the input, whether it has been taken or not.
    pub fn whole_input(&mut self) -> Lines {
        self.open_input().0.clone()
    }

    /// If not, a program need not work out its output.
    pub fn output_matters(&self) -> bool {
        self.streams.output.is_some()
    }

    pub fn print(&mut self, lines: Lines) {
        self.streams.is_output_described = true;
        if let Some(output) = &mut self.streams.output {
            output.push(lines, self.open_branches);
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

    fn open_input(&mut self) -> (&Lines, &mut usize) {
        if let Input::File(path) = &self.streams.input {
            let text = self.view.contents(path);
            self.streams.input = Input::new(text.map_or_else(|_| Lines::unknown(), Lines::exact));
        }
        let Input::Lines { lines, taken } = &mut self.streams.input else {
            unreachable!("the file was read above")
        };
        (lines, taken)
    }
}

/// Output that something will use.
pub(super) struct Output {
    pieces: Vec<Rc<str>>,
    length: usize,
    exact: bool,
    /// How many open branches there were at its start. What is printed inside a further one may not
    /// be printed.
    open_branches: u32,
}

impl Output {
    pub fn new(open_branches: u32) -> Self {
        Self {
            pieces: Vec::new(),
            length: 0,
            exact: true,
            open_branches,
        }
    }

    pub fn push(&mut self, lines: Lines, open_branches: u32) {
        self.exact &= lines.exact && open_branches <= self.open_branches;
        self.length += lines.text.len();
        if self.length <= LONGEST_OUTPUT {
            self.pieces.push(lines.text);
        }
    }

    pub fn finish(self) -> Lines {
        let text = match &self.pieces[..] {
            _ if self.length > LONGEST_OUTPUT => UNKNOWN_TEXT.into(),
            [only] => Rc::clone(only),
            pieces => pieces.concat().into(),
        };
        Lines {
            text,
            exact: self.exact,
        }
    }
}
