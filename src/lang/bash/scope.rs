//! What expanding a word needs from the shell.

use std::rc::Rc;

use super::syntax::List;
use crate::limits::Exceeded;
use crate::machine::Value;

/// The shell that a word is expanded in.
pub trait Scope {
    /// A variable, a positional or a special parameter. `@` is an array.
    fn get(&mut self, name: &str) -> Value;
    fn set(&mut self, name: &str, value: Value);
    /// The value of a parameter that is used although it is not set.
    fn unset_value(&self) -> &'static str;
    /// Whether zsh has been told to split values as bash does.
    fn splits_parameters(&self) -> bool;
    /// Whether zsh has been told that the array has keys in place of positions.
    fn is_associative(&self, name: &str) -> bool;
    /// The absolute path, with its links followed.
    fn resolve(&self, path: &str) -> String;
    /// Which of `count` possibilities to follow now. The scope sees to it that each gets its turn.
    fn choose(&mut self, count: usize) -> usize;
    /// What a command prints. With `as_list`, several possible outputs may come back as one list.
    fn substitute(&mut self, list: &List, as_list: bool) -> Rc<str>;
    fn substitute_text(&mut self, text: &str, as_list: bool) -> Rc<str>;
    /// The file name that stands for `<(list)`.
    fn process(&mut self, list: &List) -> Rc<str>;
    /// Called with each arithmetic expression, which may assign.
    fn calculate(&mut self, expression: &str);
    /// Accounts for produced text, and returns false once there has been too much.
    fn spend(&mut self, bytes: usize) -> bool;
    fn exceed(&mut self, limit: Exceeded);
}
