//! `awk`: redirects in the program, and the one-liners that pick a column.

use std::collections::HashMap;

use super::filters::{self, Dialect};
use super::options::{Style, scan_with};
use super::tokens::{Syntax, Token, tokens};
use crate::effect::Access;
use crate::machine::{Language, Process, Script};
use crate::path::partial::{UNKNOWN_TEXT, is_known};

pub fn awk(process: &mut Process, argv: &[String]) {
    let spec = "-F,--field-separator= -v,--assign= -f,--file= -i,--include= -e,--source=";
    let mut args = scan_with(&argv[1..], &[spec], Style::LAUNCHER);
    let mut program: String = args
        .values("-f")
        .filter_map(|path| process.contents(path))
        .map(|text| text.to_string())
        .collect();
    program.extend(args.values("-e"));
    if !args.has("-f") && !args.has("-e") && !args.operands.is_empty() {
        program.push_str(args.operands.remove(0));
    }
    let (assignments, files): (Vec<&str>, Vec<&str>) = args.operands.iter().partition(|operand| {
        operand
            .split_once('=')
            .is_some_and(|(name, _)| !name.contains('/'))
    });
    let in_place = args
        .values("-i")
        .any(|library| library.starts_with("inplace"));
    let access = if in_place {
        Access::Entry
    } else {
        Access::Read
    };
    process.effects().access_all(access, &files);
    if program.contains(['>', '|']) || program.contains("system") {
        let given = args
            .values("-v")
            .chain(assignments)
            .filter_map(|assignment| assignment.split_once('='));
        follow_redirects(
            process,
            &tokens(&program, Syntax::Awk),
            given
                .map(|(name, value)| (name, value.to_owned()))
                .collect(),
        );
    }
    if process.stdio().output_matters() && !in_place {
        pick_column(process, &files, &program, args.value("-F"));
    }
}

fn follow_redirects<'a>(
    process: &mut Process,
    program: &[Token<'a>],
    mut variables: HashMap<&'a str, String>,
) {
    for statement in program.split(|token| matches!(token, Token::Mark(b';' | b'{' | b'}'))) {
        if let [Token::Name(name), Token::Mark(b'='), value @ ..] = statement {
            variables.insert(name, concatenation(value, &variables));
        }
        if let Some(at) = statement
            .iter()
            .position(|token| *token == Token::Name("system"))
        {
            process.run_script(
                Language::Bash,
                Script::Text(&concatenation(&statement[at + 1..], &variables)),
                &[],
            );
        }
        // `>` is a redirect only after `print`, and outside parentheses.
        let Some(print) = statement
            .iter()
            .position(|token| matches!(token, Token::Name("print" | "printf")))
        else {
            continue;
        };
        let mut depth = 0;
        let redirect = statement[print..].iter().position(|token| {
            depth +=
                i32::from(*token == Token::Mark(b'(')) - i32::from(*token == Token::Mark(b')'));
            depth == 0 && matches!(token, Token::Mark(b'>' | b'|'))
        });
        match redirect.map(|at| &statement[print + at..]) {
            Some([Token::Mark(b'|'), Token::Mark(b'|'), ..]) => {}
            Some([Token::Mark(b'|'), command @ ..]) => process.run_script(
                Language::Bash,
                Script::Text(&concatenation(command, &variables)),
                &[],
            ),
            Some(target) => process
                .effects()
                .access(Access::Write, &concatenation(target, &variables)),
            None => {}
        }
    }
}

fn concatenation(expression: &[Token], variables: &HashMap<&str, String>) -> String {
    let parts = expression.iter().map(|token| match token {
        Token::Text { text, .. } => text,
        Token::Name(name) => variables.get(name).map_or(UNKNOWN_TEXT, String::as_str),
        Token::Mark(_) => "",
    });
    let text: String = parts.collect();
    if filters::is_short(&text) {
        text
    } else {
        UNKNOWN_TEXT.into()
    }
}

/// Runs `[NR==n | NR>n | /regex/] { print $n [; exit] }`. Any other program's output stays unknown.
fn pick_column(
    process: &mut Process,
    files: &[&str],
    program: &str,
    separator: Option<&str>,
) -> Option<()> {
    let (condition, action) = match program.trim().strip_suffix('}') {
        Some(open) => open.rsplit_once('{')?,
        None => (program, "print"),
    };
    let action = action.replace([' ', ';'], "");
    let (action, stops) = action
        .strip_suffix("exit")
        .map_or((action.as_str(), false), |before| (before, true));
    let column = action.strip_prefix("print")?.trim_start_matches('$');
    let pattern = condition
        .trim()
        .strip_prefix('/')
        .and_then(|rest| filters::regex(rest.strip_suffix('/')?, Dialect::Extended));
    let condition = condition.replace(' ', "");
    let number_after = |operator| {
        condition
            .strip_prefix("NR")?
            .strip_prefix(operator)?
            .parse::<usize>()
            .ok()
    };
    let (lines, mut exact) = filters::input_lines(process, files)?;
    let mut output = Vec::new();
    for (line, number) in lines.iter().zip(1..) {
        // `None` if it cannot be told whether the condition holds.
        let selected = match (&pattern, number_after("=="), number_after(">")) {
            (Some(pattern), ..) if is_known(line) => Some(pattern.is_match(line)),
            (None, Some(wanted), _) if exact => Some(number == wanted),
            (None, None, Some(skipped)) if exact => Some(number > skipped),
            _ if condition.is_empty() => Some(true),
            _ => None,
        };
        exact &= selected.is_some();
        if selected == Some(false) {
            continue;
        }
        let fields: Vec<&str> = match separator {
            Some(separator) => line.split(separator).collect(),
            None => line.split_whitespace().collect(),
        };
        output.push(match column {
            "" | "0" => line.as_str(),
            "NF" => fields.last()?,
            _ => {
                let index = column.parse::<usize>().ok()?.checked_sub(1)?;
                match fields.get(index) {
                    Some(field) => field,
                    None if is_known(line) => "",
                    None => return None,
                }
            }
        });
        if stops && exact {
            break;
        }
    }
    process.stdio().print_lines(output, exact);
    Some(())
}
