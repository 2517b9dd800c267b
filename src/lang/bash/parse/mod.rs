//! A recursive-descent parser for bash and zsh. It never goes back, so its time is linear in the
//! text.
//!
//! There is no lexer, since what a character means depends on where it stands. Each file adds the
//! rules for one part of the grammar to [`Parser`]. At a syntax error the commands before it are
//! kept, because bash runs them.

mod commands;
mod compounds;
mod dollars;
mod parser;
mod redirects;
mod spelling;
mod words;
mod zsh_compounds;
mod zsh_parameters;

use parser::Parser;
pub use parser::{Problem, is_name};
pub use spelling::{Spelled, pipelines};

use super::syntax::{Dialect, List};
use crate::effect::Span;

#[derive(Debug)]
pub struct Parsed {
    /// Everything before the problem, if there is one: bash runs that much.
    pub list: List,
    pub heredoc_bodies: Vec<Span>,
    pub problem: Option<Problem>,
}

pub fn parse(text: &str, dialect: Dialect) -> Parsed {
    let mut parser = Parser {
        text,
        dialect,
        ..Parser::default()
    };
    let mut list = List::new();
    let whole = parser
        .list_into(&mut list)
        .and_then(|()| match parser.peek() {
            None => parser.heredoc_bodies(),
            Some(_) => parser.fail("a command"),
        });
    Parsed {
        list,
        heredoc_bodies: parser.bodies,
        problem: whole.err(),
    }
}
