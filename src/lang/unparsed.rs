//! Text that does not parse. All that can be said is which paths its words lead to.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::effect::Action;
use crate::machine::{Environment, Machine};
use crate::path::to_native;

const LONGEST_WORD: usize = 1024;
const SEPARATORS: &str = ";&|<>()'\"=,";

/// What may be a path in `text`, the current folder included. `substitution` holds the characters
/// that would start a command inside quotes.
pub fn words<'a>(machine: &mut Machine, text: &'a str, substitution: &[char]) -> Vec<&'a str> {
    let bare = text
        .split(|c: char| c.is_whitespace() || SEPARATORS.contains(c) || substitution.contains(&c));
    let quoted = text.split(['\'', '"']).filter(|piece| {
        piece.contains(['/', '\\']) && !piece.contains('\n') && !piece.contains(substitution)
    });
    let words: BTreeSet<&str> = bare.chain(quoted).chain(["."]).collect();
    words
        .into_iter()
        .filter(|word| (1..LONGEST_WORD).contains(&word.len()))
        // Each word costs a look at the disk.
        .take_while(|_| machine.budget.spend(LONGEST_WORD))
        .collect()
}

pub fn mention(machine: &mut Machine, env: &Environment, path: &str, problem: &Rc<str>) {
    let path = to_native(&machine.files(env).resolve(path));
    let problem = Rc::clone(problem);
    machine.record(Action::Mention { path, problem });
}
