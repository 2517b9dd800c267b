//! From words to arguments: tildes, expansions and field splitting. Matching wildcards against
//! files is the caller's part.

use std::mem;
use std::rc::Rc;

use super::braces;
use super::parse::is_name;
use super::scope::Scope;
use super::syntax::{Expansion, Part, Word};
use crate::path::partial::{UNKNOWN_TEXT, is_unknown_char};
use crate::path::pattern;
use crate::sys::users;

/// One argument.
#[derive(Debug, Default)]
pub struct Field {
    pub text: String,
    /// Present if the argument has an unquoted wildcard.
    pub pattern: Option<String>,
}

/// The arguments that `word` becomes.
pub fn fields(word: &Word, scope: &mut dyn Scope) -> Vec<Field> {
    let braced = braces::expand(word).unwrap_or_else(|limit| {
        scope.exceed(limit);
        None
    });
    let mut expander = Expander::new(scope, true);
    for word in braced.as_deref().unwrap_or(std::slice::from_ref(word)) {
        expander.word(word, false);
        expander.end_field();
    }
    expander.fields
}

/// `word` as one text, as in an assignment or a heredoc.
pub fn text_of(word: &Word, scope: &mut dyn Scope) -> Rc<str> {
    // A heredoc may be megabytes long, and is usually this simple.
    if let [Part::Quoted(text)] = &word.0[..] {
        return Rc::clone(text);
    }
    unsplit(word, scope).text.into()
}

/// `word` as a pattern in which only the unquoted wildcards act.
pub fn pattern_of(word: &Word, scope: &mut dyn Scope) -> String {
    let field = unsplit(word, scope);
    field
        .pattern
        .unwrap_or_else(|| pattern::escape(&field.text))
}

fn unsplit(word: &Word, scope: &mut dyn Scope) -> Field {
    let mut expander = Expander::new(scope, false);
    expander.word(word, false);
    expander.field
}

pub(super) struct Expander<'a> {
    pub scope: &'a mut dyn Scope,
    splits: bool,
    fields: Vec<Field>,
    field: Field,
    /// Whether `field` counts even if it is empty.
    started: bool,
}

impl<'a> Expander<'a> {
    fn new(scope: &'a mut dyn Scope, splits: bool) -> Self {
        Self {
            scope,
            splits,
            fields: Vec::new(),
            field: Field::default(),
            started: false,
        }
    }

    /// In an operand such as that of `${x:-a b}`, bare text is split too.
    pub fn word(&mut self, word: &Word, is_operand: bool) {
        for (position, part) in word.0.iter().enumerate() {
            match part {
                Part::Bare(text) => {
                    let text = if position == 0 {
                        self.tilde(text, word.0.len() == 1)
                    } else {
                        text
                    };
                    if is_operand {
                        self.push_expanded(text, false)
                    } else {
                        self.push(text, false)
                    }
                }
                Part::Quoted(text) => self.push(text, true),
                Part::Expansion { expansion, quoted } => self.expansion(expansion, *quoted),
            }
        }
    }

    fn expansion(&mut self, expansion: &Expansion, quoted: bool) {
        let as_list = self.splits && !quoted;
        let text = match expansion {
            Expansion::Parameter(parameter) => return self.parameter(parameter, quoted),
            Expansion::ZshParameter(parameter) => return self.zsh_parameter(parameter, quoted),
            Expansion::Command(list) => self.scope.substitute(list, as_list),
            Expansion::Backticks(text) => self.scope.substitute_text(text, as_list),
            Expansion::Process(list) => self.scope.process(list),
            Expansion::Arithmetic(expression) => {
                let expression = text_of(expression, self.scope);
                self.scope.calculate(&expression);
                UNKNOWN_TEXT.into()
            }
        };
        self.push_expanded(&text, quoted);
    }

    /// Expands a `~` at the start of `text` or after `name=`, and returns the rest.
    fn tilde<'t>(&mut self, text: &'t str, is_whole_word: bool) -> &'t str {
        let Some((before, after)) = text.split_once('~') else {
            return text;
        };
        if !before.is_empty() && !before.strip_suffix('=').is_some_and(is_name) {
            return text;
        }
        let end = match after.find('/') {
            Some(slash) => slash,
            None if is_whole_word => after.len(),
            None => return text,
        };
        let folder = match &after[..end] {
            "" => self.scope.get("HOME").text(),
            "+" => self.scope.get("PWD").text(),
            "-" => self.scope.get("OLDPWD").text(),
            user if self.scope.get("USER").text().as_deref() == Some(user) => {
                self.scope.get("HOME").text()
            }
            user => users::home_of(user).map(|home| home.to_string_lossy().into()),
        };
        let Some(folder) = folder else {
            return text;
        };
        self.push(before, true);
        self.push(&folder, true);
        &after[end..]
    }

    /// The elements of `$@` or an array, each a field of its own.
    pub fn push_elements(&mut self, elements: &[Rc<str>], quoted: bool) {
        for (position, element) in elements.iter().enumerate() {
            if position > 0 {
                self.end_element();
            }
            self.push_expanded(element, quoted);
        }
    }

    pub fn end_element(&mut self) {
        if self.splits {
            self.end_field()
        } else {
            self.push(" ", true)
        }
    }

    pub fn push_expanded(&mut self, text: &str, quoted: bool) {
        if quoted || !self.splits {
            return self.push(text, quoted);
        }
        let separators = self.scope.get("IFS").text();
        let separators = separators.as_deref().unwrap_or(" \t\n");
        for (position, piece) in text
            .split(|c| !is_unknown_char(c) && separators.contains(c))
            .enumerate()
        {
            if position > 0 {
                self.end_field();
            }
            self.push(piece, false);
        }
    }

    pub fn push(&mut self, text: &str, quoted: bool) {
        if !self.scope.spend(text.len()) {
            return;
        }
        if !quoted && self.field.pattern.is_none() && pattern::has_wildcard(text) {
            self.field.pattern = Some(pattern::escape(&self.field.text));
        }
        match &mut self.field.pattern {
            Some(pattern) if quoted => pattern.push_str(&pattern::escape(text)),
            Some(pattern) => pattern.push_str(text),
            None => {}
        }
        self.field.text.push_str(text);
        self.started |= quoted || !text.is_empty();
    }

    fn end_field(&mut self) {
        // What a field costs beside its text, so that a million short ones count as much.
        const OVERHEAD: usize = 128;
        if mem::take(&mut self.started) && self.scope.spend(OVERHEAD) {
            self.fields.push(mem::take(&mut self.field));
        }
    }
}
