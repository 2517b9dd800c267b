//! Text that does not parse. All that can be said is which paths its words lead to.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::frame::Frame;
use crate::effect::Action;
use crate::lang::bash::parse::parse;
use crate::lang::bash::scope::Scope;
use crate::lang::bash::syntax::CommandKind;
use crate::path::partial::UNKNOWN_TEXT;
use crate::path::to_native;

const LONGEST_WORD: usize = 1024;

impl Frame<'_, '_> {
    pub fn mention_paths(&mut self, text: &str, problem: &Rc<str>) {
        let bare = text.split(|c: char| c.is_whitespace() || ";&|<>()'\"`=,".contains(c));
        let quoted = text
            .split(['\'', '"'])
            .filter(|piece| piece.contains('/') && !piece.contains(['\n', '`', '(']));
        let words: BTreeSet<&str> = bare
            .chain(quoted)
            .chain(["."])
            .filter(|word| (1..LONGEST_WORD).contains(&word.len()))
            .collect();
        for word in words {
            // Each word costs a look at the disk.
            if !self.spend(LONGEST_WORD) {
                return;
            }
            for path in self.read_as_path(word) {
                let path = to_native(&self.files().resolve(&path));
                self.walker.machine.record(Action::Mention {
                    path,
                    problem: Rc::clone(problem),
                });
            }
        }
    }

    /// Expands the word if it is valid by itself.
    fn read_as_path(&mut self, word: &str) -> Vec<String> {
        let parsed = parse(
            &format!(": {}", word.replace(' ', "\\ ").replace("\\\\ ", "\\ ")),
            self.state.options.dialect,
        );
        match parsed
            .list
            .first()
            .map(|chain| &chain.first.commands[0].kind)
        {
            Some(CommandKind::Simple(simple)) if parsed.problem.is_none() => {
                self.arguments(&simple.words[1..])
            }
            _ => vec![word.replace(['$', '{'], UNKNOWN_TEXT)],
        }
    }
}
