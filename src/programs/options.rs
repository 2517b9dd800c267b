//! The one option scanner.
//!
//! A spec lists options, such as `-t,--target= -T -i,--in-place?`. `=` marks one that takes a
//! value, and `?` one whose value must be attached. An option that is not listed is a switch.
//! Callers ask for an option by its first name.

#[derive(Clone, Copy)]
pub struct Style {
    /// `-ab` means `-a -b`.
    pub bundles: bool,
    /// `--tar` means `--target`.
    pub abbreviations: bool,
    /// Once there are more operands than this, the rest is a command and has options of its own.
    pub own_operands: usize,
}

impl Style {
    pub const GNU: Self = Self {
        bundles: true,
        abbreviations: true,
        own_operands: usize::MAX,
    };
    pub const EXACT: Self = Self {
        abbreviations: false,
        ..Self::GNU
    };
    /// As compilers and Go programs have it.
    pub const SINGLE_DASH: Self = Self {
        bundles: false,
        ..Self::EXACT
    };
    pub const LAUNCHER: Self = Self {
        own_operands: 0,
        ..Self::GNU
    };
}

#[derive(Debug, Default)]
pub struct Args<'a> {
    pub options: Vec<Given<'a>>,
    pub operands: Vec<&'a str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Given<'a> {
    pub name: &'a str,
    pub value: Option<&'a str>,
    /// The word of the spec that matched; empty for an option that it lacks.
    pub term: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

/// Scans a whole command line, GNU style.
pub fn scan<'a>(argv: &'a [String], spec: &'a str) -> Args<'a> {
    scan_with(&argv[1..], &[spec], Style::GNU)
}

pub fn scan_with<'a>(args: &'a [String], specs: &[&'a str], style: Style) -> Args<'a> {
    let mut scanner = Scanner {
        specs,
        style,
        rest: args.iter(),
        args: Args::default(),
    };
    while let Some(arg) = scanner.rest.next() {
        if arg == "--" {
            break;
        } else if arg.len() < 2 || !arg.starts_with('-') {
            scanner.args.operands.push(arg);
            if scanner.args.operands.len() > style.own_operands {
                break;
            }
        } else if !scanner.whole_word(arg) {
            scanner.letters(arg);
        }
    }
    scanner
        .args
        .operands
        .extend(scanner.rest.map(String::as_str));
    scanner.args
}

impl<'a> Args<'a> {
    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|given| given.name == name)
    }

    pub fn count(&self, name: &str) -> usize {
        self.options
            .iter()
            .filter(|given| given.name == name)
            .count()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |given| given.name == name)
            .filter_map(|given| given.value)
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.values(name).last()
    }

    /// The operands from `start` on, as a command line.
    pub fn command(&self, start: usize) -> Vec<String> {
        self.operands
            .iter()
            .skip(start)
            .map(|word| (*word).to_owned())
            .collect()
    }
}

struct Scanner<'a, 's> {
    specs: &'s [&'a str],
    style: Style,
    rest: std::slice::Iter<'a, String>,
    args: Args<'a>,
}

impl<'a> Scanner<'a, '_> {
    /// Takes `--name`, `--name=value` or a listed `-name`.
    fn whole_word(&mut self, arg: &'a str) -> bool {
        let (name, value) = arg
            .split_once('=')
            .map_or((arg, None), |(name, value)| (name, Some(value)));
        let is_long = name.starts_with("--");
        let abbreviates = is_long && self.style.abbreviations && name.len() > 2;
        let term = self
            .find(|known| known == name)
            .or_else(|| self.find(|known| abbreviates && known.starts_with(name)));
        match term {
            Some(term) => self.push(term, value),
            None if is_long => self.args.options.push(Given {
                name,
                value,
                term: "",
            }),
            None => return false,
        }
        true
    }

    fn letters(&mut self, arg: &'a str) {
        for (at, letter) in arg.char_indices().skip(1) {
            let (letter, attached) = arg[at..].split_at(letter.len_utf8());
            let term = self.find(|known| known.strip_prefix('-') == Some(letter));
            match term {
                Some(term) if takes(term) != Takes::Nothing => {
                    return self.push(term, Some(attached).filter(|value| !value.is_empty()));
                }
                _ if !self.style.bundles => {
                    return self.args.options.push(Given {
                        name: arg,
                        value: None,
                        term: "",
                    });
                }
                Some(term) => self.push(term, None),
                None => self.args.options.push(Given {
                    name: letter,
                    value: None,
                    term: "",
                }),
            }
        }
    }

    fn find(&self, wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
        let mut terms = self
            .specs
            .iter()
            .flat_map(|spec| spec.split_ascii_whitespace());
        terms.find(|term| term.starts_with('-') && names(term).split(',').any(&wanted))
    }

    fn push(&mut self, term: &'a str, attached: Option<&'a str>) {
        let mut value = attached;
        if value.is_none() && takes(term) == Takes::Value {
            value = self.rest.next().map(String::as_str);
        }
        let name = names(term).split(',').next().unwrap_or(term);
        self.args.options.push(Given { name, value, term });
    }
}

fn names(term: &str) -> &str {
    term.split(['=', '?', '>']).next().unwrap_or(term)
}

fn takes(term: &str) -> Takes {
    match term.as_bytes().get(names(term).len()) {
        Some(b'=') => Takes::Value,
        Some(b'?') => Takes::AttachedValue,
        _ => Takes::Nothing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_option_gives_the_same_value() {
        for line in [
            "-t d a",
            "-vtd a",
            "a -vt d",
            "--target=d a",
            "--tar d a",
            "-t d -- a",
        ] {
            let argv: Vec<_> = format!("cp {line}").split(' ').map(str::to_owned).collect();
            let args = scan(&argv, "-t,--target= -v");
            assert_eq!(
                (args.value("-t"), &args.operands[..]),
                (Some("d"), &["a"][..]),
                "{line}"
            );
        }
    }
}
