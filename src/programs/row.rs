//! One row of a program table: `names [subcommand]: terms`. `docs/settings.md` describes the terms.

use std::borrow::Cow;

use super::options::{Args, Style};
use super::pattern::CommandPattern;
use super::{filters, git_hooks, implied, network, unknown, virtual_env};
use crate::effect::{Access, Report};
use crate::machine::{Language, Process, Script};
use crate::path::to_native;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    head: CommandPattern<'a>,
    pub terms: &'a str,
}

/// What a program does with one argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Ignored,
    Path(Access),
    ChangeDir,
    /// This operand and the rest are a command.
    Command,
    /// This operand and the rest are text for a shell.
    Script,
    /// This operand and the rest are a command that the guard does not follow.
    Opaque,
    JavaScript,
    /// A container's volume.
    Mount,
    /// The name of a worktree that treefence lands or removes.
    Worktree,
    /// After `>`: the program does nothing at all.
    Nothing,
}

/// A term that describes the program as a whole.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trait {
    Runs,
    Exact,
    SingleDash,
    Filter,
    GitHooks,
    PythonPackages,
    UvPackages,
    UvProject,
    SyncsBranch,
    Administers,
    RemotePaths,
    OptionsAfterDashes,
    OperandsAfterDashes,
}

impl Trait {
    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "runs" => Self::Runs,
            "exact" => Self::Exact,
            "single-dash" => Self::SingleDash,
            "filter" => Self::Filter,
            "git-hooks" => Self::GitHooks,
            "python-packages" => Self::PythonPackages,
            "uv-packages" => Self::UvPackages,
            "uv-project" => Self::UvProject,
            "syncs-branch" => Self::SyncsBranch,
            "remote-paths" => Self::RemotePaths,
            "options-after-dashes" => Self::OptionsAfterDashes,
            "operands-after-dashes" => Self::OperandsAfterDashes,
            "administers" => Self::Administers,
            _ => return None,
        })
    }
}

impl Role {
    fn parse(word: &str) -> Option<Self> {
        Some(Self::Path(match word {
            "" | "_" => return Some(Self::Ignored),
            "chdir" => return Some(Self::ChangeDir),
            "command" => return Some(Self::Command),
            "script" => return Some(Self::Script),
            "opaque" => return Some(Self::Opaque),
            "javascript" => return Some(Self::JavaScript),
            "mount" => return Some(Self::Mount),
            "nothing" => return Some(Self::Nothing),
            "worktree" => return Some(Self::Worktree),
            "read" => Access::Read,
            "write" => Access::Write,
            "entry" => Access::Entry,
            "replace" => Access::Replace,
            "remove" => Access::Remove,
            "remove-tree" => Access::RemoveTree,
            "tree" => Access::Tree,
            "into" => Access::Into,
            "make-dir" => Access::MakeDir,
            "project" => Access::RunIn,
            "reinstall" => Access::Reinstall,
            _ => return None,
        }))
    }
}

enum Term<'a> {
    /// `-o,--out=write`, `-w>write` or both at once.
    Option {
        value: Role,
        operands: Option<Role>,
    },
    /// `write`, `write...` or `write...|default`.
    Operand {
        role: Role,
        repeats: bool,
        default: Option<&'a str>,
    },
    /// `./target=into`.
    Fixed(&'a str, Role),
    /// `^package.json=project`.
    Nearest(&'a str, Access),
    /// `$NAME=into`.
    Variable(&'a str, Role),
    Trait(Trait),
}

impl<'a> Term<'a> {
    fn parse(term: &'a str) -> Option<Self> {
        let (left, right) = term.split_once(['=', '?']).unwrap_or((term, ""));
        Some(if term.starts_with('-') {
            let operands = match term.split_once('>') {
                Some((_, role)) => Some(Role::parse(role)?),
                None => None,
            };
            Self::Option {
                value: Role::parse(right.split('>').next()?)?,
                operands,
            }
        } else if let Some(name) = left.strip_prefix('$') {
            Self::Variable(name, Role::parse(right)?)
        } else if let Some(marker) = left.strip_prefix('^') {
            let Role::Path(access) = Role::parse(right)? else {
                return None;
            };
            Self::Nearest(marker, access)
        } else if left.starts_with("./") {
            Self::Fixed(left, Role::parse(right)?)
        } else if let Some(found) = Trait::parse(term) {
            Self::Trait(found)
        } else {
            let (slot, default) = term
                .split_once('|')
                .map_or((term, None), |(slot, default)| (slot, Some(default)));
            let role = slot.strip_suffix("...");
            Self::Operand {
                role: Role::parse(role.unwrap_or(slot))?,
                repeats: role.is_some(),
                default,
            }
        })
    }
}

impl<'a> Row<'a> {
    pub(super) fn split(line: &'a str) -> Option<Self> {
        line.split_once(':').map(|(head, terms)| Self {
            head: CommandPattern(head),
            terms,
        })
    }

    /// A row that a person wrote, or what is wrong with it.
    pub fn parse(line: &'a str) -> Result<Self, String> {
        let row = Self::split(line).filter(|row| !row.head.0.trim().is_empty());
        let row = row.ok_or("a program rule looks like `name: -o,--output=write read...`")?;
        match row
            .terms
            .split_ascii_whitespace()
            .find(|term| Term::parse(term).is_none())
        {
            Some(term) => Err(format!("`{term}` is not a term of a program rule")),
            None => Ok(row),
        }
    }

    pub(super) fn is_for(&self, program: &str) -> bool {
        self.head.is_for(program)
    }

    /// How many subcommand words the row names.
    pub(super) fn depth(&self) -> usize {
        self.head.words().count()
    }

    pub(super) fn fits(&self, operands: &[&str]) -> bool {
        self.head.leads(operands)
    }

    fn has(&self, wanted: Trait) -> bool {
        self.terms
            .split_ascii_whitespace()
            .any(|term| Trait::parse(term) == Some(wanted))
    }

    fn parsed(&self) -> impl Iterator<Item = Term<'a>> {
        self.terms
            .split_ascii_whitespace()
            .filter(|term| !term.starts_with('-'))
            .filter_map(Term::parse)
    }

    /// `words` without the `--` of a program that hands the options after it to its own tool.
    pub(super) fn own_words<'w>(&self, words: &'w [String]) -> Cow<'w, [String]> {
        if words.iter().any(|word| word == "--") && self.has(Trait::OptionsAfterDashes) {
            return words.iter().filter(|word| *word != "--").cloned().collect();
        }
        words.into()
    }

    /// How to scan the arguments. `base` is the program's row without a subcommand.
    pub(super) fn style(&self, base: &Self) -> Style {
        let has = |name| self.has(name) || base.has(name);
        let style = if has(Trait::SingleDash) {
            Style::SINGLE_DASH
        } else if has(Trait::Exact) {
            Style::EXACT
        } else {
            Style::GNU
        };
        let mut roles = self.parsed().filter_map(|term| {
            if let Term::Operand { role, .. } = term {
                Some(role)
            } else {
                None
            }
        });
        let command =
            roles.position(|role| matches!(role, Role::Command | Role::Script | Role::Opaque));
        Style {
            own_operands: command.map_or(usize::MAX, |position| self.depth() + position),
            ..style
        }
    }

    /// Tells `process` what the program does. `words` are its arguments before they were scanned.
    pub(super) fn apply(&self, process: &mut Process, args: &Args, words: &[String]) {
        let mut values = Vec::new();
        let mut switched = None;
        for given in args.options.iter().filter(|given| !given.term.is_empty()) {
            let Some(Term::Option { value, operands }) = Term::parse(given.term) else {
                continue;
            };
            if operands == Some(Role::Nothing) {
                return;
            }
            // A switch such as `--diff` outweighs one such as `--fix`, in either order.
            if switched != Some(Role::Path(Access::Read)) {
                switched = operands.or(switched);
            }
            values.extend(given.value.map(|text| (value, text)));
        }
        for (_, folder) in values.iter().filter(|(role, _)| *role == Role::ChangeDir) {
            process.change_dir(folder);
        }
        // This comes before any write, after which a missing file would count as unknown.
        if switched.is_none() {
            self.find_targets(process, args);
        }
        let operands = &*self.operands(args, words);
        for (role, value) in values {
            match role {
                Role::ChangeDir => {}
                Role::JavaScript => act(process, role, &[&[value], operands].concat()),
                _ => act(process, role, &[value]),
            }
        }
        if switched.is_none() {
            self.apply_defaults(process, words);
        }
        self.apply_operands(process, operands, switched);
        if self.has(Trait::Filter) && operands.is_empty() {
            filters::pass_some(process);
        }
    }

    /// The operands after the subcommand. One on another machine becomes `-`, which is no path.
    fn operands<'w>(&self, args: &Args<'w>, words: &'w [String]) -> Vec<&'w str> {
        if let Some(dashes) = words.iter().position(|word| word == "--")
            && self.has(Trait::OperandsAfterDashes)
        {
            return words[dashes + 1..].iter().map(String::as_str).collect();
        }
        let mut operands = args.operands[self.depth()..].to_vec();
        for operand in &mut operands {
            if network::is_remote(operand) && self.has(Trait::RemotePaths) {
                *operand = "-";
            }
        }
        operands
    }

    /// What the program searches for, unless a switch gives it another job.
    fn find_targets(&self, process: &mut Process, args: &Args) {
        for term in self.parsed() {
            match term {
                Term::Nearest(marker, access) => implied::project(process, args, marker, access),
                Term::Trait(Trait::PythonPackages) => virtual_env::install(process),
                Term::Trait(Trait::UvPackages) => virtual_env::uv_pip_install(process, args),
                Term::Trait(Trait::UvProject) => virtual_env::uv_sync(process, args),
                Term::Trait(Trait::SyncsBranch) => implied::sync_branch(process, args),
                _ => {}
            }
        }
    }

    /// What the program does whatever its operands are, unless a switch gives it another job.
    fn apply_defaults(&self, process: &mut Process, words: &[String]) {
        for term in self.parsed() {
            match term {
                Term::Fixed(path, role) => act(process, role, &[path]),
                Term::Variable(name, role) => process
                    .variable(name)
                    .iter()
                    .for_each(|path| act(process, role, &[path])),
                _ => {}
            }
        }
        if self.has(Trait::GitHooks) {
            git_hooks::install(process);
        }

        if self.has(Trait::Administers) {
            process.effects().report(Report::Administers);
        }
        if self.has(Trait::Runs) {
            unknown::run_here(process, words);
        }
    }

    fn apply_operands(&self, process: &mut Process, mut operands: &[&str], switched: Option<Role>) {
        let slots: Vec<_> = self
            .parsed()
            .filter(|term| matches!(term, Term::Operand { .. }))
            .collect();
        for (position, slot) in slots.iter().enumerate() {
            let Term::Operand {
                role,
                repeats,
                default,
            } = slot
            else {
                continue;
            };
            let later = slots.len() - position - 1;
            let count = match role {
                Role::Command | Role::Script | Role::Opaque | Role::JavaScript => operands.len(),
                _ if *repeats => operands.len().saturating_sub(later),
                _ => operands.len().min(1),
            };
            let (taken, rest) = operands.split_at(count);
            let role = match switched {
                Some(switched) if *repeats => switched,
                _ => *role,
            };
            let words = if taken.is_empty() {
                default.as_slice()
            } else {
                taken
            };
            act(process, role, words);
            operands = rest;
        }
    }
}

fn act(process: &mut Process, role: Role, words: &[&str]) {
    match role {
        Role::Ignored | Role::Nothing | Role::Opaque => {}
        Role::Mount => words.iter().for_each(|spec| implied::mount(process, spec)),
        Role::Worktree => {
            for name in words {
                let (name, path) = (name.to_string(), to_native(&process.files().resolve(name)));
                process
                    .effects()
                    .report(Report::TakesWorktree { name, path });
            }
        }
        Role::JavaScript => {
            if let [program, args @ ..] = words {
                let args: Vec<String> = args.iter().map(|arg| (*arg).to_owned()).collect();
                process.run_script(Language::JavaScript, Script::Text(program), &args);
            }
        }
        Role::Path(access) => words
            .iter()
            .filter(|word| **word != "-")
            .for_each(|path| process.effects().access(access, path)),
        Role::ChangeDir => words.iter().for_each(|folder| process.change_dir(folder)),
        Role::Command => super::launchers::run_with_variables(process, words),
        Role::Script => process.run_script(Language::Bash, Script::Text(&words.join(" ")), &[]),
    }
}
