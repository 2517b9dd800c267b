//! `treefence completions` and `treefence man`.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use super::status::Status;

/// Print the completion script for a shell
#[derive(Args)]
#[command(after_help = "Example:\n  treefence completions zsh > ~/.zfunc/_treefence")]
pub struct Completions {
    shell: Shell,
}

/// Print the manual page
#[derive(Args)]
#[command(after_help = "Example:\n  treefence man > ~/.local/share/man/man1/treefence.1")]
pub struct Man;

impl Completions {
    pub fn run(self, mut cli: Command) -> Result<Status> {
        // The generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "treefence", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Status::Success)
    }
}

impl Man {
    /// One page for all subcommands, so that there is one file to install.
    pub fn run(self, cli: Command) -> Result<Status> {
        let mut command = cli.disable_help_subcommand(true);
        command.build();
        let (page, out) = (
            clap_mangen::Man::new(command.clone()),
            &mut io::stdout().lock(),
        );
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        for subcommand in command.get_subcommands_mut() {
            let title = format!("TREEFENCE {}", subcommand.get_name().to_uppercase());
            let mut section = clap_mangen::roff::Roff::new();
            section.control("SH", [title.as_str()]).control("nf", []);
            section
                .text([clap_mangen::roff::roman(
                    subcommand.render_help().to_string(),
                )])
                .control("fi", []);
            section.to_writer(out)?;
        }
        page.render_version_section(out)?;
        Ok(Status::Success)
    }
}
