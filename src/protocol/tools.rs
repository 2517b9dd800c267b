//! The tools that treefence cares about, and where each keeps its command or its paths.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::lazy::Lazy;

pub const WRITING: [&str; 6] = [
    "Bash",
    "PowerShell",
    "Monitor",
    "Write",
    "Edit",
    "NotebookEdit",
];
pub const READING: [&str; 2] = ["Read", "Grep"];
/// The client may remove a worktree after these.
pub const REMOVING: [&str; 2] = ["ExitWorktree", "TaskStop"];
/// These move the agent to another checkout, or return when a subagent ends.
pub const FOLLOWED: [&str; 4] = ["EnterWorktree", "ExitWorktree", "Agent", "TaskStop"];

const USUAL_ZSH_PATHS: [&str; 4] = [
    "/bin/zsh",
    "/usr/bin/zsh",
    "/usr/local/bin/zsh",
    "/opt/homebrew/bin/zsh",
];

/// The writing tools of the common MCP file servers, without the `mcp__<server>__` in front.
pub const MCP_WRITING: [&str; 26] = [
    "append_file",
    "copy_file",
    "create_directory",
    "create_file",
    "create_new_file",
    "create_text_file",
    "delete_directory",
    "delete_file",
    "delete_lines",
    "edit_block",
    "edit_file",
    "insert_after_symbol",
    "insert_at_line",
    "insert_before_symbol",
    "modify_file",
    "move_file",
    "reformat_file",
    "rename_file",
    "rename_refactoring",
    "rename_symbol",
    "replace_content",
    "replace_lines",
    "replace_regex",
    "replace_symbol_body",
    "replace_text_in_file",
    "write_file",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Shell {
    #[default]
    Bash,
    Zsh,
    #[value(name = "powershell", alias = "pwsh")]
    PowerShell,
}

impl Shell {
    /// The shell in which the client runs its Bash and Monitor tools. No event names it, so this
    /// makes the client's choice again: `CLAUDE_CODE_SHELL`, then `SHELL`, and if neither is bash
    /// or zsh, then zsh wherever that is installed.
    pub fn of_bash_tool() -> Self {
        let chosen = env::var("CLAUDE_CODE_SHELL").unwrap_or_default();
        if let Some(shell) = Self::named_in(&chosen)
            && which::which(&chosen).is_ok()
        {
            return shell;
        }
        let login = env::var("SHELL").unwrap_or_default();
        let has_zsh = match Self::named_in(&login) {
            Some(Self::Bash) => return Self::Bash,
            Some(_) if Path::new(&login).exists() => true,
            _ => {
                USUAL_ZSH_PATHS.iter().any(|path| Path::new(path).exists())
                    || which::which("zsh").is_ok()
            }
        };
        if has_zsh { Self::Zsh } else { Self::Bash }
    }

    fn named_in(path: &str) -> Option<Self> {
        match path.rsplit('/').next() {
            Some(name) if name.contains("zsh") => Some(Self::Zsh),
            Some(name) if name.contains("bash") => Some(Self::Bash),
            _ => None,
        }
    }
}

pub enum Tool<'a> {
    Shell {
        shell: Shell,
        command: String,
        background: bool,
    },
    /// A file tool. `text` is what it would add, and `removed` what it would take away or move.
    Write {
        written: Vec<PathBuf>,
        removed: Vec<PathBuf>,
        text: Lazy<'a>,
        /// An MCP server counts a relative path from its own folder, and not from `cwd`.
        is_from_server: bool,
    },
    Read {
        path: PathBuf,
    },
    Grep {
        path: Option<PathBuf>,
        pattern: Option<String>,
        glob: Option<String>,
    },
    EnterWorktree,
    ExitWorktree {
        removes: bool,
    },
    /// Ends a background task, which may be a subagent.
    TaskStop {
        task_id: String,
    },
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Input<'a> {
    command: Lazy<'a>,
    run_in_background: Lazy<'a>,
    file_path: Lazy<'a>,
    notebook_path: Lazy<'a>,
    path: Lazy<'a>,
    relative_path: Lazy<'a>,
    #[serde(rename = "pathInProject")]
    path_in_project: Lazy<'a>,
    #[serde(rename = "projectPath")]
    project_path: Lazy<'a>,
    pattern: Lazy<'a>,
    glob: Lazy<'a>,
    source: Lazy<'a>,
    destination: Lazy<'a>,
    content: Lazy<'a>,
    new_string: Lazy<'a>,
    new_source: Lazy<'a>,
    repo: Lazy<'a>,
    action: Lazy<'a>,
    task_id: Lazy<'a>,
}

impl<'a> Tool<'a> {
    pub(super) fn new(name: &str, input: &Input<'a>) -> Result<Self> {
        let write = |path, text| Self::Write {
            written: vec![path],
            removed: Vec::new(),
            text,
            is_from_server: false,
        };
        Ok(match name {
            "Bash" => Self::Shell {
                shell: Shell::of_bash_tool(),
                command: input.command.require("tool_input.command")?,
                background: input.run_in_background.get().unwrap_or(false),
            },
            "PowerShell" => Self::Shell {
                shell: Shell::PowerShell,
                command: input.command.require("tool_input.command")?,
                background: input.run_in_background.get().unwrap_or(false),
            },
            // A monitor may watch a socket instead of running a command.
            "Monitor" => match input.command.optional("tool_input.command")? {
                Some(command) => Self::Shell {
                    shell: Shell::of_bash_tool(),
                    command,
                    background: true,
                },
                None => Self::Other,
            },
            "Write" => write(
                input.file_path.require("tool_input.file_path")?,
                input.content,
            ),
            "Edit" => write(
                input.file_path.require("tool_input.file_path")?,
                input.new_string,
            ),
            "NotebookEdit" => write(
                input.notebook_path.require("tool_input.notebook_path")?,
                input.new_source,
            ),
            "Read" => Self::Read {
                path: input.file_path.require("tool_input.file_path")?,
            },
            "Grep" => Self::Grep {
                path: input.path.get(),
                pattern: input.pattern.get(),
                glob: input.glob.get(),
            },
            "EnterWorktree" => Self::EnterWorktree,
            "ExitWorktree" => Self::ExitWorktree {
                removes: input.action.get() != Some("keep"),
            },
            "TaskStop" => Self::TaskStop {
                task_id: input.task_id.get().unwrap_or_default(),
            },
            _ => Self::from_mcp(name, input)?,
        })
    }

    fn from_mcp(name: &str, input: &Input<'a>) -> Result<Self> {
        let action = name.rsplit("__").next().unwrap_or_default();
        // Servers such as GitHub's have tools of these names that write to a remote `repo`.
        let is_remote = input.repo.get::<String>().is_some();
        if !name.starts_with("mcp__") || !MCP_WRITING.contains(&action) || is_remote {
            return Ok(Self::Other);
        }
        let project: PathBuf = input.project_path.get().unwrap_or_default();
        let paths = |fields: &[Lazy]| -> Result<Vec<PathBuf>> {
            let mut paths = Vec::new();
            // A server may use one of these names for something else than a path.
            for field in fields.iter().filter(|field| field.is_text()) {
                paths.push(project.join(field.require::<PathBuf>("tool_input")?));
            }
            Ok(paths)
        };
        let file = [
            input.path,
            input.file_path,
            input.relative_path,
            input.path_in_project,
        ];
        let (written, removed) = match action {
            "delete_file" | "delete_directory" => (Vec::new(), paths(&file)?),
            "move_file" | "rename_file" => (
                paths(&[input.destination])?,
                paths(&[input.source, input.path])?,
            ),
            "copy_file" => (paths(&[input.destination])?, Vec::new()),
            _ => (paths(&file)?, Vec::new()),
        };
        Ok(Self::Write {
            written,
            removed,
            text: input.content,
            is_from_server: true,
        })
    }
}
