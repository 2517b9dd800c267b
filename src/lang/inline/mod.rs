//! Programs in Python, JavaScript, Perl, Ruby and PHP that are part of the command.
//!
//! `reader` follows literal paths, and the variables that hold them, to the library calls in
//! `calls`. It knows little syntax, so it loses track of a path that goes into a dictionary, a
//! callback or a function of the program's own. `untracked` has the one rule for that: if the
//! program also writes to a path that the reader does not know, each lost path may be the one.

mod calls;
mod reader;
mod results;
mod untracked;
mod values;

use crate::effect::Report;
use crate::machine::{Process, Script};
use crate::path::partial::UNKNOWN_TEXT;
use crate::programs::tokens::Syntax;

/// A file is read only if the command has just written it, which makes it as good as inline.
pub fn run_script(process: &mut Process, syntax: Syntax, script: Script, args: &[String]) {
    match script {
        Script::Text(program) => {
            process.effects().report(Report::UnseenCode);
            reader::read(process, syntax, program, args);
        }
        Script::File(path) => {
            if process.files().is_written_by_command(path)
                && let Some(program) = process.contents(path)
                && program.trim() != UNKNOWN_TEXT
            {
                let mut args = args.to_vec();
                // Node's `argv` has the script before its arguments, but nothing for `-e`.
                if syntax == Syntax::JavaScript {
                    args.insert(0, path.to_owned());
                }
                run_script(process, syntax, Script::Text(&program), &args);
            }
        }
    }
}
