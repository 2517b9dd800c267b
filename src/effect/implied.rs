//! Changes to a path that a tool chooses for itself, or reaches from a container.

use std::path::PathBuf;

/// How the tool gets to the path. Each way has a remedy of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Implied {
    /// The nearest folder above the working directory that has this file.
    Project(String),
    /// The nearest `.venv` above the working directory.
    EnvironmentAbove,
    /// The Python environment that `PATH` or a variable selects.
    ActiveEnvironment,
    /// The same, chosen by uv's `--active`.
    ActiveOption,
    /// `environment` imports a package from the path, and would take it from `project` instead.
    EditableInstall {
        environment: PathBuf,
        project: PathBuf,
    },
    /// A writable bind mount.
    Mount,
}
