//! How the settings name a command: a program and then words, with `|` between choices.
//!
//! It is the head of a program rule, as in `npm|pnpm install|add`, and a whole row of `unfenced`.

use crate::path::partial::base_name;

#[derive(Clone, Copy)]
pub struct CommandPattern<'a>(pub &'a str);

impl<'a> CommandPattern<'a> {
    pub(super) fn is_for(self, program: &str) -> bool {
        let names = self.0.split_ascii_whitespace().next();
        names.is_some_and(|names| any_choice(names, |name| name == program))
    }

    /// The words after the program.
    pub(super) fn words(self) -> impl Iterator<Item = &'a str> {
        self.0.split_ascii_whitespace().skip(1)
    }

    /// Whether the words are the first operands, in order. `*` stands for any.
    pub(super) fn leads(self, operands: &[&str]) -> bool {
        let mut operands = operands.iter();
        self.words().all(|word| match operands.next() {
            Some(operand) => word == "*" || any_choice(word, |choice| choice == *operand),
            None => false,
        })
    }

    /// Whether `argv` runs the program with each word somewhere among its arguments. A word after
    /// `!` must be absent.
    pub fn is_anywhere_in(self, argv: &[String]) -> bool {
        let Some((program, args)) = argv.split_first() else {
            return false;
        };
        let is_given = |choice: &str| args.iter().any(|arg| gives(arg, choice));
        self.is_for(base_name(program))
            && self.words().all(|word| match word.strip_prefix('!') {
                Some(word) => !any_choice(word, is_given),
                None => any_choice(word, is_given),
            })
    }
}

fn any_choice(word: &str, test: impl Fn(&str) -> bool) -> bool {
    word.split('|').any(test)
}

/// `--out=x` gives `--out`, and `-rf` gives `-f`.
fn gives(arg: &str, word: &str) -> bool {
    if arg.split('=').next() == Some(word) {
        return true;
    }
    let is_bundle = arg.starts_with('-') && !arg.starts_with("--");
    match word.strip_prefix('-') {
        Some(letter) if letter.len() == 1 => is_bundle && arg.contains(letter),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subcommands_count_by_position() {
        let pattern = CommandPattern("npm|pnpm * add|install");
        assert!(pattern.is_for("pnpm") && !pattern.is_for("np"));
        assert!(pattern.leads(&["workspace", "add", "left"]));
        assert!(!pattern.leads(&["add", "workspace"]) && !pattern.leads(&["workspace"]));
    }

    #[test]
    fn other_words_count_anywhere() {
        let pattern = CommandPattern("deploy|ship --now|-n !--dry-run");
        for (command, matches) in [
            ("deploy --now", true),
            ("bin/ship site --now=1", true),
            ("deploy -vn", true),
            ("deploy --nowhere", false),
            ("deploy --dry-run --now", false),
            ("echo deploy --now", false),
        ] {
            let argv = shell_words::split(command).unwrap();
            assert_eq!(pattern.is_anywhere_in(&argv), matches, "{command}");
        }
    }
}
