//! Programs in Python, JavaScript, Perl, Ruby and PHP that are part of the command.
//!
//! Only literal paths, and variables that hold them, are followed to a writing call. Computed paths
//! are the fence's job.

mod calls;
mod helpers;
mod reader;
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
                run_script(process, syntax, Script::Text(&program), args);
            }
        }
    }
}
