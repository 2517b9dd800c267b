//! From text to a syntax tree, by recursive descent and without backtracking.
//!
//! PowerShell reads text in two modes. A statement that starts with a name is a command, and its
//! arguments are words (`commands`). Anything else is an expression (`expressions`). Both have the
//! same strings and variables (`strings`). A test compares the result with pwsh's own parser.

mod commands;
mod cursor;
mod expressions;
mod statements;
mod strings;

pub use cursor::Problem;
use cursor::{OnWord, Parser};

use super::syntax::{Expr, ScriptBlock};
use crate::effect::Span;

pub struct Parsed {
    /// If there is a problem, the statements before it.
    pub script: ScriptBlock,
    pub problem: Option<Problem>,
    pub here_strings: Vec<Span>,
}

pub fn parse(text: &str) -> Parsed {
    parse_watched(text, None)
}

pub fn parse_watched(text: &str, on_word: Option<OnWord>) -> Parsed {
    let mut parser = Parser::new(text);
    parser.on_word = on_word;
    let mut script = ScriptBlock::default();
    let mut problem = parser.script(&mut script).err();
    if problem.is_none() && !parser.rest().is_empty() {
        problem = Some(parser.problem("a statement"));
    }
    Parsed {
        script,
        problem,
        here_strings: parser.here_strings,
    }
}

/// `text` as one argument of a command.
pub fn parse_word(text: &str) -> Option<Expr> {
    Parser::new(text).word().ok()
}
