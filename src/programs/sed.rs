//! `sed`: in-place edits, `w` commands, and the simple scripts that reshape paths in a pipe.

use super::filters::{self, Dialect};
use super::options::scan;
use crate::effect::Access;
use crate::machine::Process;
use crate::path::partial::is_known;

struct Command<'a> {
    address: &'a str,
    action: Action<'a>,
}

enum Action<'a> {
    Substitute {
        pattern: &'a str,
        with: &'a str,
        flags: &'a str,
    },
    Write(&'a str),
    Other(char),
}

pub fn sed(process: &mut Process, argv: &[String]) {
    let spec = "\
        -i,-I,--in-place? -e,--expression= -f,--file= -n,--quiet,--silent -E,-r,\
        --regexp-extended --follow-symlinks -l,--line-length=";
    let mut args = scan(argv, spec);
    // BSD's `-i ''`.
    if args.has("-i") && args.operands.first() == Some(&"") {
        args.operands.remove(0);
    }
    let mut scripts: Vec<String> = args.values("-e").map(str::to_owned).collect();
    scripts.extend(
        args.values("-f")
            .filter_map(|path| process.contents(path))
            .map(|text| text.to_string()),
    );
    if !args.has("-e") && !args.has("-f") && !args.operands.is_empty() {
        scripts.push(args.operands.remove(0).to_owned());
    }
    let script = scripts.join("\n");
    let commands = parse(&script);
    for command in &commands {
        if let Action::Write(path) = command.action {
            process.effects().access(Access::Write, path);
        }
    }
    if args.has("-i") {
        // The edited text is a new file, which replaces a link.
        let access = if args.has("--follow-symlinks") {
            Access::Write
        } else {
            Access::Entry
        };
        return process.effects().access_all(access, &args.operands);
    }
    process.effects().access_all(Access::Read, &args.operands);
    if process.stdio().output_matters() {
        let dialect = if args.has("-E") {
            Dialect::Extended
        } else {
            Dialect::Basic
        };
        filter(process, &args.operands, &commands, args.has("-n"), dialect);
    }
}

fn parse(script: &str) -> Vec<Command<'_>> {
    let mut commands = Vec::new();
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', ';']);
        let address = &rest[..rest.len() - skip_address(rest).len()];
        let mut chars = rest[address.len()..].chars();
        let Some(name) = chars.next() else {
            return commands;
        };
        rest = chars.as_str();
        let mut action = Action::Other(name);
        match name {
            's' | 'y' => {
                let Some(delimiter) = chars.next() else {
                    return commands;
                };
                let (pattern, after) = until(chars.as_str(), delimiter);
                let (with, after) = until(after, delimiter);
                let flags;
                (flags, rest) =
                    after.split_at(after.find(['w', ';', '\n', '}']).unwrap_or(after.len()));
                if name == 's' {
                    action = Action::Substitute {
                        pattern,
                        with,
                        flags,
                    };
                }
            }
            'w' | 'W' => {
                let path;
                (path, rest) = rest.split_once('\n').unwrap_or((rest, ""));
                action = Action::Write(path.trim_start());
            }
            'a' | 'i' | 'c' | 'r' | 'R' | 'e' | '#' => rest = until(rest, '\n').1,
            'b' | 't' | 'T' | ':' => rest = rest.trim_start_matches(|c| !matches!(c, ';' | '\n')),
            _ => {}
        }
        commands.push(Command {
            address: address.trim(),
            action,
        });
    }
}

fn skip_address(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_ascii_digit() || ",$~+! I".contains(c));
        let mut chars = text.chars();
        text = match (chars.next(), chars.next()) {
            (Some('/'), _) => until(&text[1..], '/').1,
            (Some('\\'), Some(delimiter)) => until(chars.as_str(), delimiter).1,
            _ => return text,
        };
    }
}

/// Splits at the first `delimiter` that has no backslash before it.
fn until(text: &str, delimiter: char) -> (&str, &str) {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == delimiter {
            return (&text[..at], chars.as_str());
        } else if c == '\\' {
            chars.next();
        }
    }
    (text, "")
}

/// Runs `s`, `p`, `d` and `q` over the input. After any other command the output stays unknown.
fn filter(
    process: &mut Process,
    files: &[&str],
    commands: &[Command],
    quiet: bool,
    dialect: Dialect,
) -> Option<()> {
    let (lines, mut exact) = filters::input_lines(process, files)?;
    let mut output = Vec::new();
    'lines: for (index, original) in lines.iter().enumerate() {
        let mut line = original.clone();
        for command in commands {
            // `None` if it cannot be told whether the address selects this line.
            let applies = match command.address {
                "" => Some(true),
                address if address.starts_with('/') => {
                    let pattern = filters::regex(address[1..].strip_suffix('/')?, dialect)?;
                    if is_known(&line) {
                        Some(pattern.is_match(&line))
                    } else {
                        None
                    }
                }
                address => {
                    let number = if address == "$" {
                        lines.len()
                    } else {
                        address.parse().ok()?
                    };
                    if exact {
                        Some(number == index + 1)
                    } else {
                        None
                    }
                }
            };
            exact &= applies.is_some();
            match command.action {
                _ if applies == Some(false) => {}
                Action::Substitute {
                    pattern,
                    with,
                    flags,
                } => {
                    let pattern = filters::regex(pattern, dialect)?;
                    let prints =
                        flags.contains('p') && (pattern.is_match(&line) || !is_known(&line));
                    line = pattern
                        .replacen(&line, (!flags.contains('g')).into(), replacement(with))
                        .into_owned();
                    if prints {
                        output.push(line.clone());
                    }
                }
                Action::Other('p') => output.push(line.clone()),
                Action::Other('d' | 'q') if applies.is_none() => {}
                Action::Other('d') => continue 'lines,
                Action::Other('q') => {
                    if !quiet {
                        output.push(line);
                    }
                    break 'lines;
                }
                _ => return None,
            }
            if !filters::is_short(&line) {
                return None;
            }
        }
        if !quiet {
            output.push(line);
        }
    }
    process.stdio().print_lines(output, exact);
    Some(())
}

/// sed's `&` and `\1` in the regex crate's spelling.
fn replacement(with: &str) -> String {
    let mut spelled = String::new();
    let mut chars = with.chars();
    while let Some(c) = chars.next() {
        let is_escaped = c == '\\';
        let c = if is_escaped {
            chars.next().unwrap_or(c)
        } else {
            c
        };
        match (is_escaped, c) {
            (false, '&') => spelled.push_str("${0}"),
            (true, group @ '0'..='9') => spelled.extend(['$', '{', group, '}']),
            (_, '$') => spelled.push_str("$$"),
            (_, c) => spelled.push(c),
        }
    }
    spelled
}
