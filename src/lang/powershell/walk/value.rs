//! What is known of PowerShell's objects.

use std::rc::Rc;

use crate::lang::powershell::syntax::ScriptBlock;
use crate::path::partial::{UNKNOWN_TEXT, is_known};

/// `$null` is empty, and an array has several items.
pub type Value = Vec<Item>;

#[derive(Clone, PartialEq)]
pub enum Item {
    /// Partly known text. An object of which nothing is known is wholly unknown text.
    Text(Rc<str>),
    /// An array with this text as its only item, to which `+` adds an item and not more text.
    Singleton(Rc<str>),
    Number(i64),
    Bool(bool),
    /// A file, a folder or a location, by its full path.
    File(Rc<str>),
    /// A hashtable or a custom object.
    Table(Rc<Vec<(String, Value)>>),
    Code(Code),
    /// In lower case and without its namespace.
    Type(Rc<str>),
}

#[derive(Clone)]
pub struct Code {
    pub script: Rc<ScriptBlock>,
    /// The text that its spans refer to, unless that is the call's own command.
    pub source: Option<Rc<str>>,
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.script, &other.script)
    }
}

/// An argument of a command, once it has been evaluated.
#[derive(Clone)]
pub enum Given {
    /// `-Name` or `-Name:value`.
    Parameter(String, Option<Value>),
    Value(Value),
}

impl Item {
    /// The item once it is taken out of its array.
    pub fn taken(&self) -> Self {
        match self {
            Self::Singleton(text) => Self::Text(Rc::clone(text)),
            other => other.clone(),
        }
    }

    pub fn text(&self) -> Rc<str> {
        match self {
            Self::Text(text) | Self::Singleton(text) | Self::File(text) => Rc::clone(text),
            Self::Number(number) => number.to_string().into(),
            Self::Bool(true) => "True".into(),
            Self::Bool(false) => "False".into(),
            Self::Table(_) | Self::Code(_) | Self::Type(_) => UNKNOWN_TEXT.into(),
        }
    }
}

pub fn unknown() -> Value {
    text(UNKNOWN_TEXT)
}

pub fn text(text: impl Into<Rc<str>>) -> Value {
    vec![Item::Text(text.into())]
}

pub fn array(items: Value) -> Value {
    match &items[..] {
        [Item::Text(text)] => vec![Item::Singleton(Rc::clone(text))],
        _ => items,
    }
}

pub fn from_truth(truth: Option<bool>) -> Value {
    truth.map_or_else(unknown, |truth| vec![Item::Bool(truth)])
}

/// The items as text, with `separator` between them.
pub fn joined(value: &[Item], separator: &str) -> String {
    let texts: Vec<_> = value.iter().map(Item::text).collect();
    texts.join(separator)
}

/// What the value gives inside a string.
pub fn as_text(value: &[Item]) -> String {
    joined(value, " ")
}

pub fn as_number(value: &[Item]) -> Option<i64> {
    match value {
        [Item::Number(number)] => Some(*number),
        _ => None,
    }
}

/// What `if` makes of the value, if that can be told.
pub fn truth(value: &[Item]) -> Option<bool> {
    match value {
        [] => Some(false),
        [Item::Bool(truth)] => Some(*truth),
        [Item::Number(number)] => Some(*number != 0),
        [Item::Text(text)] if is_known(text) => Some(!text.is_empty()),
        [Item::Table(_) | Item::Code(_) | Item::Type(_)] => Some(true),
        // A listing may have been filtered by a test that could not be decided.
        _ => None,
    }
}

pub fn entry<'a>(table: &'a [(String, Value)], key: &str) -> Option<&'a Value> {
    let found = table
        .iter()
        .rfind(|(name, _)| name.eq_ignore_ascii_case(key));
    found.map(|(_, value)| value)
}

/// `System.IO.File` is `file`.
pub fn short_type(name: &str) -> Rc<str> {
    let outer = name.split('[').next().unwrap_or(name);
    outer
        .rsplit('.')
        .next()
        .unwrap_or(outer)
        .to_ascii_lowercase()
        .into()
}
