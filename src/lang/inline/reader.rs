//! Reads a program once from top to bottom, and gives each expression the paths that it may stand
//! for.

use std::collections::{HashMap, HashSet};

use super::untracked::{self, Untracked};
use super::values::{Call, Values, combine};
use super::{calls, results};
use crate::limits;
use crate::machine::Process;
use crate::path::partial::{UNKNOWN_TEXT, dir_name, join, starts_unknown};
use crate::programs::tokens::Token::{Mark, Name, Text};
use crate::programs::tokens::{Syntax, Token, tokens};

/// The most tokens in a list of parameters, or on the left of an assignment.
const LONGEST_PATTERN: usize = 64;

struct Reader<'a, 'h, 'm> {
    process: &'h mut Process<'m>,
    syntax: Syntax,
    args: &'a [String],
    rest: &'a [Token<'a>],
    variables: HashMap<&'a str, Values>,
    /// Names that were used before they had a value, as in a function or a comprehension.
    used_early: HashSet<&'a str>,
    untracked: Untracked,
    depth: u32,
}

pub fn read(process: &mut Process, syntax: Syntax, program: &str, args: &[String]) {
    let tokens = tokens(program, syntax);
    let mut reader = Reader {
        process,
        syntax,
        args,
        rest: &tokens,
        variables: HashMap::new(),
        used_early: HashSet::new(),
        untracked: Untracked::default(),
        depth: 0,
    };
    while !reader.rest.is_empty() {
        let values = reader.statement();
        reader.untracked.lose(&values);
    }
    reader.untracked.finish(reader.process, program);
}

impl<'a> Reader<'a, '_, '_> {
    fn eat(&mut self, mark: u8) -> bool {
        let found = self.rest.first() == Some(&Mark(mark));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Takes at least one token.
    fn statement(&mut self) -> Values {
        if matches!(self.rest, [Name(_), Mark(b','), ..])
            && self.depth == 0
            && self.assign_several()
        {
            return Values::new();
        }
        match self.rest {
            [Name(_), Mark(b'='), Mark(b'=' | b'~'), rest @ ..] => self.rest = rest,
            [Name(parameter), Mark(b'='), Mark(b'>'), rest @ ..] => {
                self.rest = rest;
                self.variables.remove(parameter);
            }
            [Name(name), Mark(b'=') | Name("of"), rest @ ..]
            | [Name("for"), Name(name), Name("in"), rest @ ..]
            | [
                Name(name),
                Mark(b':'),
                Name("str" | "Path"),
                Mark(b'='),
                rest @ ..,
            ] => {
                self.rest = rest;
                let values = self.expression();
                self.assign(name, values);
            }
            [Name("def" | "function"), Name(_), Mark(b'('), rest @ ..] => {
                self.rest = rest;
                self.forget_names_before(Mark(b')'));
            }
            [Name("for"), rest @ ..] if self.syntax == Syntax::Python => {
                self.rest = rest;
                let names = self.forget_names_before(Name("in"));
                let values = self.expression();
                self.unpack(&names, &values);
            }
            before => {
                let values = self.expression();
                if self.rest.len() == before.len() {
                    self.rest = before.get(1..).unwrap_or_default();
                }
                let [Name("as"), Name(name), rest @ ..] = self.rest else {
                    return values;
                };
                self.rest = rest;
                self.assign(name, values);
            }
        }
        Values::new()
    }

    fn assign(&mut self, name: &'a str, values: Values) {
        if self.used_early.contains(name) {
            self.untracked.lose(&values);
        }
        self.variables.insert(name, values);
    }

    /// `a, b = x, y`. Returns false if the statement is something else.
    fn assign_several(&mut self) -> bool {
        let start = self.rest.iter().take(LONGEST_PATTERN);
        let length = start
            .take_while(|token| matches!(token, Name(_) | Mark(b',')))
            .count();
        let (left, [Mark(b'='), rest @ ..]) = self.rest.split_at(length) else {
            return false;
        };
        self.rest = rest;
        let mut values = or_unknown(self.expression());
        while self.eat(b',') {
            values.extend(or_unknown(self.expression()));
        }
        self.unpack(&names_in(left), &values);
        true
    }

    /// Deals the items of a tuple, or of a list of tuples, to `names` in turn.
    fn unpack(&mut self, names: &[&'a str], mut values: &[String]) {
        if !values.len().is_multiple_of(names.len()) {
            self.untracked.lose(values);
            values = &[];
        }
        for (position, name) in names.iter().enumerate() {
            let share = values.iter().skip(position).step_by(names.len());
            self.assign(name, share.cloned().collect());
        }
    }

    /// For the parameters of a function, and the variables of a loop that unpacks.
    fn forget_names_before(&mut self, end: Token) -> Vec<&'a str> {
        let start = self.rest.iter().take(LONGEST_PATTERN);
        let length = start.take_while(|token| **token != end).count();
        let pattern;
        (pattern, self.rest) = self.rest.split_at(length);
        let names = names_in(pattern);
        for name in &names {
            self.variables.insert(name, Values::new());
        }
        // Default values.
        for token in pattern {
            if let Text { text, .. } = token {
                self.untracked.lose(&literal(text));
            }
        }
        if self.rest.first() == Some(&end) {
            self.rest = &self.rest[1..];
        }
        names
    }

    fn expression(&mut self) -> Values {
        if self.depth == limits::NESTING {
            return Values::new();
        }
        self.depth += 1;
        let mut values = self.operand();
        loop {
            if self.eat(b'/') {
                values = combine(&values, &self.operand(), join);
            } else if self.eat(b'+') || (self.syntax == Syntax::Perl && self.eat(b'.')) {
                values = combine(&values, &self.operand(), |a, b| [a, b].concat());
            } else {
                break;
            }
        }
        self.depth -= 1;
        values
    }

    /// A literal, a variable or a bracket, with the calls and attributes that follow it.
    fn operand(&mut self) -> Values {
        let Some((first, rest)) = self.rest.split_first() else {
            return Values::new();
        };
        if matches!(first, Mark(mark) if !b"([".contains(mark)) {
            return Values::new();
        }
        self.rest = rest;
        let mut owner = "";
        let mut values = match *first {
            Mark(open) => {
                let (items, _) = self.arguments(if open == b'(' { b')' } else { b']' });
                items.into_iter().flat_map(or_unknown).collect()
            }
            Text { text, interpolates } if interpolates => self.interpolate(text),
            Text { text, .. } => literal(text),
            Name(name) => {
                owner = name;
                match self.after_name("", name, &[]) {
                    Some(values) => values,
                    None => self.variable(name),
                }
            }
        };
        while let [Mark(b'.'), Name(name), rest @ ..] = self.rest
            && self.syntax != Syntax::Perl
        {
            self.rest = rest;
            values = match self.after_name(owner, name, &values) {
                Some(values) => values,
                None => self.attribute(owner, &values, name),
            };
            owner = name;
        }
        values
    }

    fn variable(&mut self, name: &'a str) -> Values {
        let values = self.variables.get(name).cloned();
        if values.is_none() {
            self.used_early.insert(name);
        }
        values.unwrap_or_default()
    }

    fn attribute(&mut self, owner: &str, values: &[String], name: &str) -> Values {
        match name {
            "parent" => return values.iter().map(|path| dir_name(path).into()).collect(),
            "O_WRONLY" | "O_RDWR" | "O_CREAT" => return vec!["w".into()],
            // As in `map(os.remove, paths)`.
            _ if calls::is_writing_function(owner, name) => self.untracked.has_unknown_write = true,
            "name" | "stem" | "suffix" | "length" => {}
            // Ruby's calls need no parentheses.
            _ => self.untracked.lose(values),
        }
        Values::new()
    }

    /// The value of a call of `name`, of an argument of the program or of an environment variable.
    /// `None` if `name` starts none of these.
    fn after_name(&mut self, owner: &'a str, name: &'a str, receiver: &[String]) -> Option<Values> {
        if matches!(name, "argv" | "$argv" | "ARGV" | "$ARGV" | "parse_args") {
            return Some(self.program_argument(name));
        }
        if results::is_environment(name)
            && let Some(key) = self.key()
        {
            return Some(self.untracked.variable(self.process, key));
        }
        let takes_bare_arguments = matches!(self.syntax, Syntax::Perl | Syntax::Ruby)
            && calls::acts(name)
            && matches!(self.rest.first(), Some(Name(_) | Text { .. }));
        let end = if self.eat(b'(') {
            b')'
        } else if takes_bare_arguments {
            b';'
        } else {
            return None;
        };
        let (args, named) = self.arguments(end);
        Some(self.call(&Call {
            owner,
            name,
            receiver: receiver.to_vec(),
            args,
            named,
        }))
    }

    fn program_argument(&mut self, list: &str) -> Values {
        if let [Mark(b'['), Name(index), Mark(b']'), rest @ ..] = self.rest
            && let Ok(index) = index.parse::<usize>()
        {
            self.rest = rest;
            let index = index.checked_sub(list.ends_with("argv").into());
            return Values::from_iter(index.and_then(|index| self.args.get(index)).cloned());
        }
        self.untracked.lose(self.args);
        Values::new()
    }

    /// Takes `["KEY"]`, `{KEY}` or JavaScript's `.KEY`.
    fn key(&mut self) -> Option<&'a str> {
        let key;
        (key, self.rest) = match self.rest {
            [Mark(b'['), Text { text: key, .. }, Mark(b']'), rest @ ..]
            | [
                Mark(b'{'),
                Name(key) | Text { text: key, .. },
                Mark(b'}'),
                rest @ ..,
            ] => (key, rest),
            [Mark(b'.'), Name(key), rest @ ..] if rest.first() != Some(&Mark(b'(')) => (key, rest),
            _ => return None,
        };
        Some(key)
    }

    fn call(&mut self, call: &Call) -> Values {
        let touched = calls::touched(self.syntax, call);
        for (access, paths) in &touched {
            let is_unknown = paths.is_empty() || paths.iter().any(|path| starts_unknown(path));
            self.untracked.has_unknown_write |= is_unknown && access.writes();
            for path in paths.iter().filter(|path| !starts_unknown(path)) {
                self.process.effects().access(*access, path);
            }
        }
        if calls::opens(call) {
            // Its value only shows that `write` on it takes text.
            return vec![UNKNOWN_TEXT.into()];
        }
        if !touched.is_empty() || calls::run(self.process, self.syntax, call) {
            return Values::new();
        }
        if let Some(name) = results::variable_read_by(call) {
            return self.untracked.variable(self.process, name);
        }
        if let Some(paths) = results::of(self.process, call) {
            return paths;
        }
        // A database's `commit` writes the file that was named when it was opened.
        self.untracked.has_unknown_write |= matches!(call.name, "commit" | "executescript");
        if calls::saves_document(call) {
            for path in call.args.iter().flatten() {
                untracked::may_write(self.process, path);
            }
        }
        if !calls::only_looks(call) {
            let named = call.named.iter().map(|(_, values)| values);
            for values in call.args.iter().chain(named).chain([&call.receiver]) {
                self.untracked.lose(values);
            }
        }
        Values::new()
    }

    fn arguments(&mut self, end: u8) -> (Vec<Values>, Vec<(&'a str, Values)>) {
        let (mut args, mut named) = (Vec::<Values>::new(), Vec::new());
        let mut starts_argument = true;
        while !self.eat(end) {
            match self.rest {
                [] => break,
                [Name("or" | "do") | Mark(b'{' | b'}'), ..] if end == b';' => break,
                [Mark(b','), rest @ ..] => (self.rest, starts_argument) = (rest, true),
                [Name("my" | "new" | "await"), rest @ ..] => self.rest = rest,
                [Name(name), Mark(b'='), rest @ ..]
                    if starts_argument && rest.first() != Some(&Mark(b'>')) =>
                {
                    (self.rest, starts_argument) = (rest, false);
                    named.push((*name, self.expression()));
                }
                _ if starts_argument => {
                    starts_argument = false;
                    args.push(self.statement());
                }
                _ => {
                    let values = self.statement();
                    self.untracked.lose(&values);
                    // More follows than we understand, so the argument may be something else.
                    if let Some(last) = args.last_mut()
                        && end == b')'
                        && named.is_empty()
                        && last.last().is_some_and(|value| value != UNKNOWN_TEXT)
                    {
                        last.push(UNKNOWN_TEXT.into());
                    }
                }
            }
        }
        (args, named)
    }

    /// Fills in `{name}`, `${name}`, `#{name}` or `$name`, as the language has it.
    fn interpolate(&self, text: &str) -> Values {
        let opener = match self.syntax {
            Syntax::Python => "{",
            Syntax::Ruby => "#{",
            Syntax::JavaScript => "${",
            Syntax::Perl | Syntax::Awk => "$",
        };
        let mut pieces = text.split(opener);
        let mut values = literal(pieces.next().unwrap_or(""));
        for piece in pieces {
            let (name, after) = if opener == "$" {
                let end = piece.find(|c: char| !c.is_alphanumeric() && c != '_');
                piece.split_at(end.unwrap_or(piece.len()))
            } else {
                piece.split_once('}').unwrap_or((piece, ""))
            };
            let variable = self
                .variables
                .get(name)
                .or_else(|| self.variables.get(format!("${name}").as_str()));
            values = combine(
                &values,
                variable.map_or(&[][..], Vec::as_slice),
                |before, value| [before, value, after].concat(),
            );
        }
        values
    }
}

fn names_in<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let name = |token: &Token<'a>| match token {
        Name(name) => Some(*name),
        _ => None,
    };
    tokens.iter().filter_map(name).collect()
}

/// Text that is too long for a path has no values.
fn literal(text: &str) -> Values {
    combine(&[String::new()], &[text], |_, text| text.into())
}

fn or_unknown(values: Values) -> Values {
    if values.is_empty() {
        vec![UNKNOWN_TEXT.into()]
    } else {
        values
    }
}
