//! Python's virtual environments.

use crate::effect::Access;
use crate::machine::{FileKind, Process};
use crate::path::partial::{dir_name, join};

/// Installs into the environment that `program` belongs to, or else the active one, or else the
/// project's.
pub(super) fn change_environment(process: &mut Process, program: Option<&str>) {
    let first_on_path = process
        .variable("PATH")
        .map(|path| dir_name(path.split(':').next().unwrap_or("")).to_owned());
    let environment = match program.filter(|program| program.contains('/')) {
        Some(program) => dir_name(dir_name(program)).to_owned(),
        None => first_on_path
            .filter(|folder| {
                process.files().kind(&join(folder, "pyvenv.cfg"), true) == FileKind::File
            })
            .or_else(|| {
                process
                    .variable("VIRTUAL_ENV")
                    .map(|folder| folder.to_string())
            })
            .unwrap_or_else(|| ".venv".to_owned()),
    };
    if process.files().is_dir(&environment) {
        process.effects().access(Access::Reinstall, &environment);
    }
}
