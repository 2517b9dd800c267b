//! The syntax tree. It keeps what decides a command's effects and drops the rest.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::effect::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Bash,
    Zsh,
}

pub type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`. It is flat, so its length costs no stack.
#[derive(Debug)]
pub struct Chain {
    pub first: Pipeline,
    pub rest: Vec<(Joint, Pipeline)>,
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
}

#[derive(Debug)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

#[derive(Debug)]
pub enum CommandKind {
    Simple(Simple),
    Group(List),
    Subshell(List),
    If {
        branches: Vec<(List, List)>,
        otherwise: Option<List>,
    },
    While {
        until: bool,
        condition: List,
        body: List,
    },
    /// Also `select`. Without `words` it goes over the positional parameters. Only zsh has
    /// more than one name.
    For {
        names: Vec<String>,
        words: Option<Vec<Word>>,
        body: List,
    },
    /// zsh's `repeat`.
    Repeat {
        count: Word,
        body: List,
    },
    /// zsh's `{ ... } always { ... }`.
    Always {
        body: List,
        afterwards: List,
    },
    ArithmeticFor {
        header: Word,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    /// `[[ ... ]]`, with its operators as words.
    Test(Vec<Word>),
    Arithmetic(Word),
    Function {
        name: String,
        body: Rc<Command>,
    },
}

#[derive(Debug, Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// The assignments after `export`, `local` and their kin, which are not split like other
    /// arguments.
    pub declared: Vec<Assignment>,
}

#[derive(Debug)]
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
    /// Ended by `;&` or `;;&`.
    pub goes_on: bool,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

#[derive(Debug)]
pub enum Assigned {
    Word(Word),
    /// Elements, each with its `[key]=` if it has one.
    Array(Vec<(Option<Word>, Word)>),
}

#[derive(Debug)]
pub struct Redirect {
    /// `None` for `{name}>`.
    pub fd: Option<u32>,
    pub kind: Redirection,
    pub span: Span,
}

#[derive(Debug)]
pub enum Redirection {
    Read(Word),
    Write(Word),
    Append(Word),
    /// `>&` and `<&`. `>&file` writes the file.
    Duplicate(Word),
    HereString(Word),
    /// The body comes after the end of the line, so the parser fills it in later.
    Heredoc(Rc<OnceCell<Word>>),
}

#[derive(Clone, Debug, Default)]
pub struct Word(pub Vec<Part>);

#[derive(Clone, Debug)]
pub enum Part {
    /// Unquoted text, in which braces, `~` and wildcards act.
    Bare(String),
    Quoted(Rc<str>),
    Expansion {
        expansion: Rc<Expansion>,
        quoted: bool,
    },
}

#[derive(Debug)]
pub enum Expansion {
    Parameter(Parameter),
    ZshParameter(Box<ZshParameter>),
    Command(List),
    /// Bash parses the text between backticks only when it runs it.
    Backticks(String),
    Arithmetic(Word),
    /// `<(...)`, `>(...)` and zsh's `=(...)`.
    Process(List),
}

#[derive(Debug, Default)]
pub struct Parameter {
    /// `#` for a length, `!` for indirection or an array's keys.
    pub prefix: Option<u8>,
    pub name: String,
    pub index: Option<Word>,
    pub operator: Option<Operator>,
    pub is_braced: bool,
}

#[derive(Debug)]
pub enum Operator {
    /// `-`, `=`, `+` or `?`. With a colon, empty counts as unset.
    Fallback {
        sign: u8,
        colon: bool,
        word: Word,
    },
    Trim {
        from_end: bool,
        longest: bool,
        pattern: Word,
    },
    /// `anchor` is the `/`, `#` or `%` after the first slash.
    Replace {
        anchor: Option<u8>,
        pattern: Word,
        with: Word,
    },
    Slice(Word),
    Case {
        upper: bool,
        all: bool,
    },
    /// Anything else, such as `@Q`.
    Other(Word),
}

#[derive(Debug, Default)]
pub struct ZshParameter {
    pub flags: Flags,
    pub subject: Subject,
    pub subscripts: Vec<Word>,
    pub operator: Option<Operator>,
    /// The pattern of `:#`, which drops the elements that it matches.
    pub filter: Option<Word>,
    pub modifiers: Vec<Modifier>,
}

#[derive(Debug)]
pub enum Subject {
    Name(String),
    /// As in `${${a:h}:t}` or `${(f)"$(ls)"}`.
    Nested(Word),
}

impl Default for Subject {
    fn default() -> Self {
        Self::Name(String::new())
    }
}

/// What stands before the name of a zsh parameter.
#[derive(Debug, Default)]
pub struct Flags {
    pub split: Option<Split>,
    pub join: Option<String>,
    /// `~`
    pub globs: bool,
    /// `^`
    pub distributes: bool,
    /// `#`
    pub counts: bool,
    /// `+`
    pub asks_if_set: bool,
    /// The other letters between the parentheses.
    pub letters: String,
}

impl Flags {
    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }
}

#[derive(Debug)]
pub enum Split {
    Words,
    At(String),
}

#[derive(Debug)]
pub enum Modifier {
    /// So many components from the start, or with 0 all but the last.
    Head(usize),
    /// So many components from the end.
    Tail(usize),
    Root,
    Extension,
    Absolute,
    Resolved,
    Lower,
    Upper,
    Quote,
    Unquote,
    Substitute {
        sought: Word,
        with: Word,
        all: bool,
    },
}

impl Word {
    /// The text of a word that has no quoting and no expansion.
    pub fn bare(&self) -> Option<&str> {
        match &self.0[..] {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }

    pub(super) fn push_bare(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Part::Bare(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(Part::Bare(text.to_owned())),
        }
    }
}
