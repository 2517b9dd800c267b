//! `treefence agents`.

use std::env;
use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::show;
use super::status::Status;
use crate::checkout::Checkout;
use crate::cli::output::{self, BAD, DOUBTFUL, FAINT, HEADING, PLAIN};
use crate::memory::Workspace;
use crate::memory::profile::{self, Profile};

/// Show each agent's tools, isolation and memory, and what it loads at start
#[derive(Args)]
#[command(after_help = "Example:\n  treefence agents --json | jq '.agents[] | {name, tokens}'")]
pub struct Agents {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Agents {
    pub fn run(self) -> Result<Status> {
        let cwd = env::current_dir()?;
        let checkout = Checkout::around(&cwd)?;
        let workspace = Workspace::new(&cwd, checkout.as_ref());
        let profiles = profile::all(&workspace);
        if self.json {
            output::json(&profiles)?;
            return Ok(Status::Success);
        }
        for agent in &profiles.agents {
            print(agent, workspace.project())?;
        }
        for unusable in &profiles.unusable {
            show::line(
                BAD,
                format!(
                    "{} defines no agent: {}",
                    show::path(&unusable.file, workspace.project()),
                    unusable.reason
                ),
            )?;
        }
        if profiles.agents.is_empty() {
            show::line(
                PLAIN,
                "No agent is defined in .claude/agents or in your own agents folder.",
            )?;
        }
        Ok(Status::Success)
    }
}

fn print(agent: &Profile, project: &Path) -> Result<()> {
    let field = |name: &str, value: String| show::line(PLAIN, format!("  {name:<10} {value}"));
    show::line(HEADING, &agent.name)?;
    field("tools", tools(agent))?;
    let mut isolation = agent.isolation.as_deref().unwrap_or("none").to_owned();
    if let Some(base) = &agent.base_ref {
        isolation += &format!(", base ref {base}");
    }
    field("isolation", isolation)?;
    let memory = match &agent.memory {
        Some(memory) => format!(
            "{}, in {}",
            memory.scope,
            show::path(&memory.folder, project)
        ),
        None => "none".into(),
    };
    field("memory", memory)?;
    field(
        "loads",
        format!("{} bytes, about {} tokens", agent.bytes, agent.tokens),
    )?;
    for load in &agent.loads {
        let (kind, file) = (load.kind, show::path(&load.file, project));
        show::line(
            FAINT,
            format!(
                "    {kind:<12} {:>7} bytes {:>6} tokens  {file}",
                load.bytes, load.tokens
            ),
        )?;
    }
    for warning in &agent.warnings {
        show::line(DOUBTFUL, format!("  warning: {warning}"))?;
    }
    Ok(show::line(PLAIN, "")?)
}

fn tools(agent: &Profile) -> String {
    match &agent.tools {
        None if agent.disallowed_tools.is_empty() => "all".into(),
        None => format!("all but {}", agent.disallowed_tools.join(", ")),
        Some(tools) if tools.is_empty() => "none".into(),
        Some(tools) if agent.tools_from_memory.is_empty() => tools.join(", "),
        Some(tools) => format!(
            "{} (memory adds {})",
            tools.join(", "),
            agent.tools_from_memory.join(", ")
        ),
    }
}
