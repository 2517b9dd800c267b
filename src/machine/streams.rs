//! Standard input and output, followed because they may carry paths or commands.

use std::rc::Rc;

use crate::machine::Lines;
use crate::path::partial::{UNKNOWN_TEXT, is_known};

/// Output past this size is taken as unknown.
const LONGEST_OUTPUT: usize = 32 << 20;

#[derive(Clone)]
pub enum Input {
    /// Read only if something asks for it.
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

    pub fn position(&self) -> usize {
        if let Self::Lines { taken, .. } = self {
            *taken
        } else {
            0
        }
    }
}

/// Takes the rest of the input. Unknown input never runs out.
pub fn take_all(lines: &Lines, taken: &mut usize) -> Lines {
    let text = match std::mem::replace(taken, lines.text.len()) {
        0 => Rc::clone(&lines.text),
        from if from == lines.text.len() && !is_known(&lines.text) => UNKNOWN_TEXT.into(),
        from => lines.text[from..].into(),
    };
    Lines {
        text,
        exact: lines.exact,
    }
}

pub fn take_line<'a>(lines: &'a Lines, taken: &mut usize) -> Option<&'a str> {
    let line = lines.text[*taken..].split_inclusive('\n').next()?;
    *taken += line.len();
    Some(line.strip_suffix('\n').unwrap_or(line))
}

/// Output that something will use.
pub struct Output {
    pieces: Vec<Rc<str>>,
    length: usize,
    exact: bool,
    /// How many open branches there were at its start. What is printed inside a further one may not be printed.
    doubt: u32,
}

impl Output {
    pub fn new(doubt: u32) -> Self {
        Self {
            pieces: Vec::new(),
            length: 0,
            exact: true,
            doubt,
        }
    }

    pub fn push(&mut self, lines: Lines, doubt: u32) {
        self.exact &= lines.exact && doubt <= self.doubt;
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
