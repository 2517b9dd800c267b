//! Secrets in a shell command, found by its words.

use std::ops::Range;

use super::names::{self, Strength};
use super::scan::is_among;
use super::secret::Secret;
use super::{prose, values};
use crate::lang::bash::{Spelled, pipelines};

/// Strings inside strings deeper than this are read as prose only.
const MAX_DEPTH: u32 = 6;

/// Where a program's option has its password.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValuePosition {
    /// In the same word or the next.
    AttachedOrNext,
    /// In the same word only.
    Attached,
    /// After the user's name and a `:`, `%` or `/`.
    UserAndPassword,
}

/// Programs or subcommands, and their options whose names do not say that they take a secret.
const OPTIONS: [(&str, &str, ValuePosition); 17] = [
    (
        "ConvertTo-SecureString",
        "ConvertTo-SecureString -String",
        ValuePosition::AttachedOrNext,
    ),
    (
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlsh mariadb mariadb-dump \
         mariadb-admin 7z 7za rar unrar",
        "-p",
        ValuePosition::Attached,
    ),
    (
        "login sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport twine cqlsh \
         cypher-shell",
        "-p",
        ValuePosition::AttachedOrNext,
    ),
    (
        "curl",
        "-u -U --user --proxy-user",
        ValuePosition::UserAndPassword,
    ),
    ("curl", "-b", ValuePosition::AttachedOrNext),
    ("http https xh", "-a --auth", ValuePosition::UserAndPassword),
    (
        "smbclient rpcclient",
        "-U --user",
        ValuePosition::UserAndPassword,
    ),
    ("lftp", "-u", ValuePosition::UserAndPassword),
    (
        "redis-cli valkey-cli",
        "-a auth AUTH",
        ValuePosition::AttachedOrNext,
    ),
    (
        "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool",
        "-P",
        ValuePosition::AttachedOrNext,
    ),
    (
        "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami add-generic-password",
        "-w",
        ValuePosition::AttachedOrNext,
    ),
    ("ssh-keygen", "-N -P", ValuePosition::AttachedOrNext),
    ("openssl", "-k -K", ValuePosition::AttachedOrNext),
    ("mysqladmin", "password", ValuePosition::AttachedOrNext),
    ("secret", "-b --body", ValuePosition::AttachedOrNext),
    (
        "unlock-keychain useradd usermod",
        "-p",
        ValuePosition::AttachedOrNext,
    ),
    (
        "put-secret-value create-secret",
        "--secret-string",
        ValuePosition::AttachedOrNext,
    ),
];

pub fn find(command: &str) -> Vec<Secret> {
    find_at_depth(command, 0)
}

/// Reads one line of a note as a command. It may be prose, so only values that look like real
/// secrets count.
pub fn in_note(line: &str) -> Vec<Secret> {
    let mut found = find(line);
    found.retain(|secret| secret.looks_real);
    found
}

fn find_at_depth(text: &str, depth: u32) -> Vec<Secret> {
    if depth == MAX_DEPTH {
        return prose::find(text);
    }
    let mut found = Vec::new();
    for pipeline in pipelines(text) {
        let expects_secret = pipeline.iter().any(|words| reads_a_secret(words));
        for words in &pipeline {
            let mut scanner = WordScanner {
                words,
                options: Vec::new(),
                follows_name: false,
            };
            for (position, word) in words.iter().enumerate() {
                let mut inside = prose::find(&word.text);
                inside.extend(scanner.read(position, text));
                if is_input(words, position) {
                    inside.extend(in_input(&word.text, expects_secret, &pipeline));
                }
                if word.text.contains([' ', '\t', '\n']) || word.text.contains("${") {
                    inside.extend(find_at_depth(&word.text, depth + 1));
                }
                found.extend(inside.into_iter().map(|secret| Secret {
                    span: word.source_of(secret.span.clone(), text),
                    ..secret
                }));
                for span in &word.substitutions {
                    let nested = find_at_depth(&text[span.clone()], depth + 1);
                    found.extend(nested.into_iter().map(|secret| secret.moved(span.start)));
                }
            }
        }
    }
    found
}

/// Goes through the words of one command. A program counts wherever it stands, as after `sudo`.
struct WordScanner<'a> {
    words: &'a [Spelled],
    /// Those of the programs so far.
    options: Vec<(&'static str, ValuePosition)>,
    /// Whether a credential has been named so far.
    follows_name: bool,
}

impl WordScanner<'_> {
    /// The secrets in the word at `position`, judged by the words around it, as spans of its text.
    fn read(&mut self, position: usize, source: &str) -> Vec<Secret> {
        let word = self.words[position].text.as_str();
        let previous = position
            .checked_sub(1)
            .map_or("", |at| &self.words[at].text);
        let mut found = Vec::new();
        found.extend(self.assignment(position, previous, source));
        found.extend(self.after_name(word, previous));
        found.extend(
            self.options
                .iter()
                .filter_map(|option| option_value(*option, word, previous)),
        );
        found.extend(after_short_option(word, previous));
        if self.words[0].text == "htpasswd" && position + 1 == self.words.len() && position > 2 {
            found.extend(value_from(word, 0, Strength::Password));
        }
        if self.words[0].text == "sqlplus" && word.contains('@') {
            found.extend(password_of_user(word, 0));
        }
        if self.follows_name {
            found.extend(generated_in(word));
        }
        if !word.is_empty() && word.chars().all(prose::is_name_char) || word.contains(":_") {
            self.follows_name |= strength_of(word).is_some();
        }
        let program = word.rsplit('/').next().unwrap_or(word);
        for (programs, options, value_position) in OPTIONS {
            if programs.len() >= program.len()
                && is_among(program, programs)
                && !self.options.contains(&(options, value_position))
            {
                self.options.push((options, value_position));
            }
        }
        found
    }

    /// All of the value in `NAME=value` and `--name=value`, whatever it holds.
    fn assignment(&self, position: usize, previous: &str, source: &str) -> Option<Secret> {
        let word = &self.words[position];
        // PowerShell's `$env:NAME = value`.
        if previous == "=" {
            let name = &self.words[position.checked_sub(2)?];
            let name = source[name.span.clone()].strip_prefix('$')?;
            return value_from(&word.text, 0, strength_of(name)?);
        }
        // As in `SetEnvironmentVariable('NAME', 'value')`.
        if position == 1
            && source[word.span.clone()].starts_with(['\'', '"'])
            && let Some(name) = previous.strip_suffix(',')
        {
            return value_from(&word.text, 0, strength_of(name)?);
        }
        let (name, value) = word.text.split_once('=')?;
        // A string such as `'TOKEN=a make'` or `'token=a&b=c'` holds more than the value.
        let is_string = source[word.span.clone()].starts_with(['\'', '"'])
            && !is_among(previous, "-e --env export");
        if !name.chars().all(prose::is_name_char) || (is_string && value.contains([' ', '&'])) {
            return None;
        }
        value_from(&word.text, name.len() + 1, names::strength(name, "")?)
    }

    /// The value in `--name value` and `config set name value`.
    fn after_name(&self, word: &str, previous: &str) -> Option<Secret> {
        if word.starts_with('-') || previous.contains(['=', ' ']) || word.starts_with("id=") {
            return None;
        }
        let strength = strength_of(previous)?;
        let is_setting = || {
            self.words
                .iter()
                .take(5)
                .any(|word| is_among(&word.text, "set setx setenv config"))
        };
        // In `secret set NAME`, no value follows the word `secret`.
        let has_value = previous.starts_with('-')
            || (!previous.chars().all(char::is_lowercase) || strength == Strength::Password)
                && is_setting();
        if !has_value {
            return None;
        }
        value_from(word, 0, strength)
    }
}

fn strength_of(word: &str) -> Option<Strength> {
    names::strength(word.rsplit(['/', ':']).next().unwrap_or(word), "")
}

fn value_from(word: &str, start: usize, strength: Strength) -> Option<Secret> {
    Some(values::judge(&word[start..], strength)?.at(start..word.len()))
}

fn password_of_user(word: &str, start: usize) -> Option<Secret> {
    let user = word[start..]
        .find(':')
        .or_else(|| word[start..].find(['%', '/', ',']))?;
    // Some services take a key in place of the user.
    if values::is_generated(&word[start..start + user]) {
        return value_from(word, start, Strength::Key);
    }
    value_from(word, start + user + 1, Strength::Password)
}

fn option_value(
    (options, value_position): (&str, ValuePosition),
    word: &str,
    previous: &str,
) -> Option<Secret> {
    let start = options.split(' ').find_map(|option| {
        let is_next = value_position != ValuePosition::Attached
            && !word.starts_with('-')
            && value_start(previous, option, value_position) == Some(previous.len());
        if is_next {
            Some(0)
        } else {
            value_start(word, option, value_position)
        }
    })?;
    match value_position {
        ValuePosition::UserAndPassword => password_of_user(word, start),
        ValuePosition::AttachedOrNext | ValuePosition::Attached => {
            value_from(word, start, Strength::Password)
        }
    }
}

/// Where the value starts in `word`, if that is `option`, alone or last in a bundle such as `-su`.
fn value_start(word: &str, option: &str, value_position: ValuePosition) -> Option<usize> {
    /// Letters that commonly take no value, so that the bundle goes on after them.
    const SWITCHES: &str = "fsSLkvigGqrjNnB";
    let Some(letter) = option.strip_prefix('-').filter(|letter| letter.len() == 1) else {
        let rest = word.strip_prefix(option)?;
        return match rest.strip_prefix('=') {
            Some(value) => Some(word.len() - value.len()),
            None if rest.is_empty() => Some(word.len()),
            None => None,
        };
    };
    let (switches, value) = word.strip_prefix('-')?.split_once(letter)?;
    let is_bundle = switches.chars().all(|c| SWITCHES.contains(c));
    // `openssl -key` is one long option.
    let is_long = value_position == ValuePosition::AttachedOrNext
        && matches!(letter, "k" | "K")
        && !value.is_empty();
    if !is_bundle || is_long {
        return None;
    }
    Some(word.len() - value.len())
}

/// A generated word after an option that many programs use for a password.
fn after_short_option(word: &str, previous: &str) -> Option<Secret> {
    let start = if matches!(previous, "-p" | "-P" | "-w" | "-a" | "-k" | "-u" | "-t") {
        0
    } else if word.starts_with("-p") {
        2
    } else {
        word.find("-p").filter(|at| word[..*at].ends_with(','))? + 2
    };
    let value = &word[start..];
    if values::is_hex(value) || value.contains(['/', '.', ' ']) {
        return None;
    }
    let start = start + value.find(':').map_or(0, |colon| colon + 1);
    value_from(word, start, Strength::Hint)
}

/// The generated pieces of `word`, unless it is a path or a URL.
fn generated_in(word: &str) -> Vec<Secret> {
    if values::is_path(word) || word.contains("://") {
        return Vec::new();
    }
    let judge =
        |span: Range<usize>| Some(values::judge(&word[span.clone()], Strength::Hint)?.at(span));
    prose::words(word).filter_map(judge).collect()
}

fn reads_a_secret(words: &[Spelled]) -> bool {
    let has = |wanted| words.iter().any(|word| word.text == wanted);
    let reads_password = |word: &Spelled| {
        let word = word.text.as_str();
        let names_a_stream =
            word.starts_with("--") && (word.contains("stdin") || word.contains("-fd"));
        matches!(
            word,
            "chpasswd" | "passwd" | "smbpasswd" | "kinit" | "cryptsetup" | "login" | "--with-token"
        ) || (names_a_stream && strength_of(word).is_some())
    };
    let prints = words.first().is_some_and(|word| is_printer(&word.text));
    !prints
        && (words.iter().any(reads_password)
            || (has("sudo") && has("-S"))
            || (has("secret") && (has("set") || has("put") || has("create"))))
}

fn is_printer(word: &str) -> bool {
    matches!(word, "echo" | "print" | "printf" | "yes")
}

/// Whether the word at `position` is text for another program or a file to take.
fn is_input(words: &[Spelled], position: usize) -> bool {
    let word = &words[position];
    let is_format = word.text.starts_with('%') || matches!(word.text.as_str(), "-n" | "-e" | "-ne");
    word.is_here_string
        || (position > 0 && is_printer(&words[0].text) && !is_format && !word.is_file)
}

/// Piped text is a secret if the program that reads it expects one. It may be a secret if it is
/// being encoded, or stored under a secret's name.
fn in_input(word: &str, is_secret: bool, pipeline: &[Vec<Spelled>]) -> Vec<Secret> {
    if is_secret {
        return Vec::from_iter(value_from(word, 0, Strength::Password));
    }
    let found = generated_in(word);
    let suggests_secret = |word: &Spelled| {
        let name = word.text.rsplit('/').next().unwrap_or("");
        name == "base64"
            || (word.is_file
                && name
                    .split('.')
                    .any(|part| is_among(part, "pgpass netrc") || strength_of(part).is_some()))
    };
    if found.is_empty() || pipeline.iter().flatten().any(suggests_secret) {
        found
    } else {
        Vec::new()
    }
}
