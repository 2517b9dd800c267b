//! The syntax tree. Names of operators, members and types are in lower case.
//!
//! A run of operators or of member accesses is a list, so that only real nesting makes the tree
//! deep.

use std::rc::Rc;

use crate::effect::Span;

pub type Block = Vec<Statement>;

pub enum Statement {
    /// Pipelines with `&&` or `||` between them.
    Chain(Vec<(Link, Pipeline)>),
    Assign {
        target: Expr,
        /// The `+` of `+=`, for example.
        operator: Option<String>,
        value: Box<Statement>,
        span: Span,
    },
    If {
        /// Each condition with its body.
        arms: Vec<(Block, Block)>,
        otherwise: Block,
    },
    ForEach {
        variable: String,
        items: Block,
        body: Block,
    },
    /// `for`, `while` and `do`.
    Loop {
        start: Block,
        /// With the condition and the step.
        body: Block,
    },
    Switch {
        subject: Block,
        /// Whether it has no option such as `-Regex`.
        is_exact: bool,
        arms: Vec<(Expr, Block)>,
    },
    Try {
        body: Block,
        handlers: Vec<Block>,
        finally: Block,
    },
    Function(String, Rc<ScriptBlock>),
    /// `begin`, `process` or `end`.
    Section {
        is_for_each_input: bool,
        body: Block,
    },
    Jump(Jump, Block),
    /// A class, whose methods are not followed.
    Unread,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

/// In the order of how much each leaves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    Continue,
    Break,
    Return,
    Throw,
    Exit,
}

#[derive(Default)]
pub struct ScriptBlock {
    pub parameters: Vec<Parameter>,
    pub body: Block,
}

pub struct Parameter {
    pub name: String,
    pub is_switch: bool,
    pub takes_input: bool,
    pub default: Option<Expr>,
}

pub type Pipeline = Vec<Stage>;

pub struct Stage {
    pub work: Work,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

pub enum Work {
    Expression(Expr),
    Command {
        name: Expr,
        arguments: Vec<Argument>,
        /// After `.`, it runs in the caller's scope.
        is_sourced: bool,
    },
}

pub struct Redirect {
    pub target: Expr,
    pub appends: bool,
    /// Whether it takes the ordinary output, and not only errors or warnings.
    pub takes_output: bool,
}

pub enum Argument {
    /// `-Name` or `-Name:value`, with the name as it is spelled.
    Parameter(String, Option<Expr>),
    Splat(String),
    Value(Expr),
}

pub enum Expr {
    Text(Vec<Part>),
    /// An argument without quotes.
    Word(Vec<Part>),
    Number(i64),
    /// As it is spelled, with its scope or `env:`.
    Variable(String),
    /// Items with commas between them.
    List(Vec<Expr>),
    /// `(…)` or `$(…)`.
    Group(Block),
    /// `@(…)`.
    Array(Block),
    Table(Vec<(Expr, Statement)>),
    ScriptBlock(Rc<ScriptBlock>),
    Type(String),
    Cast(String, Box<Expr>),
    Unary(String, Box<Expr>),
    /// To be applied from left to right.
    Operators(Box<Expr>, Vec<(String, Expr)>),
    Suffixes(Box<Expr>, Vec<Suffix>),
    /// `condition ? a : b`.
    Choice(Box<[Expr; 3]>),
}

pub enum Part {
    Literal(String),
    Value(Expr),
}

pub enum Suffix {
    Property(Expr),
    Method(Expr, Vec<Expr>),
    Index(Expr),
    /// `++` or `--`.
    Step,
}

impl Expr {
    pub fn literal(text: impl Into<String>) -> Self {
        Self::Text(vec![Part::Literal(text.into())])
    }
}
