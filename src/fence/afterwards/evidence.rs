//! Whether a command can be shown to have made a change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::change::{Move, Subject};
use super::refs;
use crate::analysis::Analysis;
use crate::checkout::Checkout;
use crate::effect::{Action, Report};
use crate::sys::path::{for_patterns, slashed};
use crate::{dirs, files};

const MOST_SCRIPTS: usize = 16;
const LARGEST_SCRIPT: u64 = 256 << 10;
/// Programs that take their commands from a file that the command line does not name.
const RECIPES: [(&[&str], &str); 3] = [
    (&["make"], "Makefile"),
    (&["just"], "justfile"),
    (&["npm", "pnpm", "yarn", "bun"], "package.json"),
];
const STAGING_VERBS: [&str; 7] = [
    "add",
    "rm",
    "mv",
    "reset",
    "commit",
    "checkout",
    "update-index",
];

pub struct Evidence<'a> {
    worktree: &'a Checkout,
    cwd: &'a Path,
    analysis: &'a Analysis,
    /// The command, and the scripts that it ran.
    code: String,
    output: String,
}

impl<'a> Evidence<'a> {
    pub fn new(
        worktree: &'a Checkout,
        cwd: &'a Path,
        command: &str,
        analysis: &'a Analysis,
        output: String,
    ) -> Self {
        let mut texts = BTreeSet::from([command.to_owned()]);
        let mut scripts = BTreeSet::new();
        let mut latest: &[String] = &[];
        for effect in &analysis.effects {
            match &effect.action {
                Action::Start(argv) => latest = argv,
                Action::Report(Report::UnseenCode) => {
                    texts.insert(latest.join(" "));
                    scripts.extend(scripts_of(latest).map(|name| cwd.join(name)));
                }
                _ => {}
            }
        }
        let read = |path: &PathBuf| String::from_utf8(files::read(path, LARGEST_SCRIPT).ok()?).ok();
        texts.extend(scripts.iter().filter_map(read).take(MOST_SCRIPTS));
        let code = Vec::from_iter(texts).join("\n");
        Self {
            worktree,
            cwd,
            analysis,
            code,
            output,
        }
    }

    /// Whether the call mentions `folder` or anything in it.
    pub fn reaches(&self, folder: &Path) -> bool {
        let mut spellings = self.spellings(folder).into_iter();
        spellings.any(|it| self.code.contains(&it) || self.output.contains(&it))
            || self.analysis.writes().any(|it| it.path.starts_with(folder))
    }

    pub fn shows(&self, subject: &Subject) -> bool {
        let repository = self.worktree.repository();
        let mut effects = self.analysis.effects.iter();
        if effects.any(|effect| subject.follows_from(effect, repository)) {
            return true;
        }
        match subject {
            Subject::File(path) | Subject::DotGit(path) => self.names_file(path),
            Subject::Entries(folder) => self.names_missing_entry(folder),
            Subject::Head(moved) => self.shows_move(moved),
            Subject::Branch(name, moved) => {
                self.shows_move(moved) || self.shows_branch(name, moved)
            }
            Subject::Index(root) => self.runs_git_in(root) && self.says_any(&STAGING_VERBS),
            Subject::Stash { .. } => {
                self.says_any(&["stash"]) && self.says_any(&["clear", "drop", "pop"])
            }
            Subject::Config(key, _) => has_word(&self.code.to_lowercase(), &key.to_lowercase()),
        }
    }

    fn names_file(&self, path: &Path) -> bool {
        let main = self.worktree.project();
        let names_both_parts = || {
            let relative = path.strip_prefix(main).unwrap_or(path).to_string_lossy();
            self.is_named_in(&self.code, main) && has_word(&self.code, &relative)
        };
        self.analysis
            .writes()
            .any(|target| target.path.as_path() == path)
            || self.is_named_in(&self.code, path)
            || self.is_named_in(&self.output, path)
            || names_both_parts()
    }

    fn names_missing_entry(&self, folder: &Path) -> bool {
        self.spellings(folder).into_iter().any(|spelling| {
            let start = spelling + "/";
            let mut rests = [&self.code, &self.output]
                .into_iter()
                .flat_map(|text| text.split(&start).skip(1));
            rests.any(|rest| {
                let name = rest.split(|c| c == '/' || !is_in_word(c)).next();
                name.is_some_and(|name| !folder.join(name).exists())
            })
        })
    }

    /// Whether the reflog's entry is of a git command that this call ran.
    fn shows_move(&self, moved: &Move) -> bool {
        let Some(message) = &moved.message else {
            return false;
        };
        let verb = message.split([':', ' ']).next().unwrap_or_default();
        let detail = message.split_once(": ").map_or("", |(_, detail)| detail);
        self.says_any(&[verb])
            && (self.runs_git_in(&moved.holder) || (verb == "commit" && self.quotes(detail)))
    }

    fn shows_branch(&self, name: &str, moved: &Move) -> bool {
        // `git commit` prints this line.
        let start = moved.to.as_deref().and_then(|commit| commit.get(..7));
        if start.is_some_and(|start| self.output.contains(&format!("[{name} {start}"))) {
            return true;
        }
        if moved.message.is_some() {
            return false;
        }
        let own_tip = || {
            refs::tip(
                self.worktree.repository(),
                &self.worktree.branch()?,
                u64::MAX,
            )
            .ok()?
        };
        self.says_any(&[&format!("refs/heads/{name}")])
            || (moved.to.is_some() && self.says_any(&["update-ref"]) && moved.to == own_tip())
    }

    fn runs_git_in(&self, root: &Path) -> bool {
        self.says_any(&["git"]) && self.is_named_in(&self.code, root)
    }

    fn quotes(&self, text: &str) -> bool {
        ["'", "\""]
            .iter()
            .any(|mark| self.code.contains(&format!("{mark}{text}{mark}")))
    }

    fn says_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| has_word(&self.code, word))
    }

    fn is_named_in(&self, text: &str, path: &Path) -> bool {
        let mut spellings = self.spellings(path).into_iter();
        spellings.any(|it| has_word(text, &it) || has_word(text, &(it + "/")))
    }

    /// From the root, from the home folder, and from the working directory.
    fn spellings(&self, path: &Path) -> Vec<String> {
        let mut spellings = vec![path.to_path_buf()];
        if let Some(rest) = dirs::home().and_then(|home| path.strip_prefix(home).ok()) {
            spellings.extend(["~", "$HOME"].map(|home| Path::new(home).join(rest)));
        }
        let mut up = PathBuf::new();
        for folder in self.cwd.ancestors() {
            if let Ok(rest) = path.strip_prefix(folder) {
                spellings.push(up.iter().chain(rest).collect());
                break;
            }
            up.push("..");
        }
        let mut texts = Vec::new();
        for path in &spellings {
            texts.extend(
                [path.into(), slashed(path), for_patterns(path)].map(|it| it.display().to_string()),
            );
        }
        texts.dedup();
        texts
    }
}

/// The files that may hold the code which `argv` runs: the program, its first operand, a recipe.
fn scripts_of(argv: &[String]) -> impl Iterator<Item = &str> {
    let words = argv.iter().map(String::as_str);
    let program = words.clone().next().unwrap_or_default();
    let recipe = RECIPES
        .iter()
        .find(|(programs, _)| programs.contains(&program));
    let operands = words.filter(|word| !word.starts_with('-') && *word != "run");
    operands.take(2).chain(recipe.map(|(_, file)| *file))
}

/// Whether `text` has `word`, and not only as a part of a longer name or path.
fn has_word(text: &str, word: &str) -> bool {
    !word.is_empty()
        && memchr::memmem::find_iter(text.as_bytes(), word).any(|start| {
            let after = &text[start + word.len()..];
            // A full stop may end a sentence.
            let after = after.strip_prefix('.').unwrap_or(after);
            !text[..start].ends_with(is_in_word) && !after.starts_with(is_in_word)
        })
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "/._-".contains(c)
}
