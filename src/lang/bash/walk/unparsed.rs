//! The paths in text that does not parse.

use std::rc::Rc;

use super::frame::Frame;
use crate::lang::bash::parse::parse;
use crate::lang::bash::syntax::CommandKind;
use crate::lang::unparsed;
use crate::path::partial::UNKNOWN_TEXT;

impl Frame<'_, '_> {
    pub fn mention_paths(&mut self, text: &str, problem: &Rc<str>) {
        for word in unparsed::words(self.walker.machine, text, &['`', '(']) {
            for path in self.read_as_path(word) {
                unparsed::mention(self.walker.machine, &self.state.env, &path, problem);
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
