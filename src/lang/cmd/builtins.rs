//! Simple commands: those that change the shell, batch files and programs.

use super::files;
use super::parse::words;
use super::script::END;
use super::walk::{Flow, State, Walker};
use crate::machine::{FileKind, Value, Walk};
use crate::path::drive_letter;
use crate::path::partial::{UNKNOWN_FOLDER, UNKNOWN_TEXT};
use crate::programs::windows::{Switches, is_batch_file};

/// Built-in commands that change no file.
const HARMLESS: &str = "\
    assoc break chcp cls color date dir echo endlocal ftype path pause prompt time title ver \
    verify vol";

impl Walker<'_> {
    pub fn simple(&mut self, text: &str, mut state: State) -> Flow {
        // `cd..`, `echo.` and `del/q` need no space.
        let name_end = text.find(|c: char| !c.is_ascii_alphabetic());
        let (name, rest) = text.split_at(name_end.unwrap_or(text.len()));
        let is_file_name = rest.starts_with(['.', '\\'])
            && !["cd", "chdir", "echo"].contains(&name.to_lowercase().as_str());
        let is_cut = rest.starts_with(|c: char| !" \t/.\\(:\"".contains(c));
        if is_file_name || is_cut {
            return self.external(words(text, &[]), state);
        }
        let name = name.to_ascii_lowercase();
        let args = words(rest, &[',', ';']);
        match name.as_str() {
            "" if rest.is_empty() => {}
            _ if name.len() == 1 && rest.trim_end() == ":" => return self.enter(text, state),
            "cd" | "chdir" | "pushd" => {
                // The folder's name needs no quotes.
                let words = words(rest, &[]);
                let args = Switches::scan(&words);
                let folder = args.operands.join(" ");
                let may_change_drive = name == "pushd" || args.has("d");
                if !folder.is_empty() && (may_change_drive || self.is_on_drive(&folder, &state)) {
                    let here = state.env.dir().clone();
                    let mut flow = self.enter(&folder, state);
                    if name == "pushd" {
                        flow.ok
                            .iter_mut()
                            .for_each(|it| it.stack.push(here.clone()));
                    }
                    return flow;
                }
            }
            "popd" => {
                if let Some(dir) = state.stack.pop() {
                    state.env.move_to(&dir.logical, &dir.physical);
                }
            }
            "set" => set(rest.trim_start(), &mut state),
            "setlocal" => {
                state.delays_expansion |= rest.to_lowercase().contains("enabledelayedexpansion");
            }
            "shift" if state.arguments.len() > 1 => {
                state.arguments = [&state.arguments[..1], &state.arguments[2..]]
                    .concat()
                    .into();
            }
            "shift" => {}
            "goto" | "exit" => {
                let label = match args.first() {
                    Some(label) if name == "goto" => label.trim_start_matches(':'),
                    _ => END,
                };
                self.jumps.push((label.to_lowercase(), state));
                return Flow::default();
            }
            "call" => return self.call(rest.trim_start(), state),
            "start" => self.start(rest, &state),
            _ if HARMLESS.split(' ').any(|known| known == name) => {}
            _ if files::describe(&mut self.process(&state), &name, &args) => {}
            _ => return self.external(words(text, &[]), state),
        }
        Flow::either(state)
    }

    fn is_on_drive(&self, folder: &str, state: &State) -> bool {
        let (view, here) = (&self.machine.view, &state.env.dir().logical);
        let drives = (
            drive_letter(here),
            drive_letter(&view.spelled(here, folder)),
        );
        !matches!(drives, (Some(own), Some(other)) if own != other)
    }

    fn enter(&mut self, folder: &str, state: State) -> Flow {
        let files = self.machine.files(&state.env);
        let logical = self
            .machine
            .view
            .spelled(&state.env.dir().logical, folder.trim_end());
        let mut moved = state.clone();
        let kind = files.kind(&logical, true);
        match kind {
            FileKind::Dir | FileKind::Unknown => {
                moved.env.move_to(&logical, &files.resolve(&logical));
            }
            _ => moved.env.move_to(UNKNOWN_FOLDER, UNKNOWN_FOLDER),
        }
        Flow {
            ok: vec![moved],
            failed: if kind == FileKind::Dir {
                Vec::new()
            } else {
                vec![state]
            },
        }
    }

    fn call(&mut self, text: &str, state: State) -> Flow {
        let (Some(label), Some(file)) = (text.strip_prefix(':'), state.arguments.first()) else {
            return self.step(|walker| walker.simple(text, state));
        };
        let args = words(label, &[]);
        let Some(label) = args.first().map(|label| label.to_lowercase()) else {
            return Flow::either(state);
        };
        Flow::either_of(self.run_file(file, Some(&label), &args, state.clone()))
    }

    /// `start ["title"] [/d folder] [switches] command`.
    fn start(&mut self, text: &str, state: &State) {
        let has_title = text.trim_start().starts_with('"');
        let mut args = words(text, &[])
            .into_iter()
            .skip(has_title.into())
            .peekable();
        let mut process = self.process(state);
        while let Some(switch) = args.next_if(|word| word.starts_with('/')) {
            if switch.eq_ignore_ascii_case("/d") {
                process.change_dir(&args.next().unwrap_or_default());
            }
        }
        process.exec(&args.collect::<Vec<_>>());
    }

    fn external(&mut self, mut argv: Vec<String>, state: State) -> Flow {
        let Some(name) = argv.first() else {
            return Flow::either(state);
        };
        let files = self.machine.files(&state.env);
        let batch_file = ["", ".bat", ".cmd"]
            .map(|extension| [name, extension].concat())
            .into_iter()
            .find(|path| is_batch_file(path) && files.kind(path, true) == FileKind::File);
        if let Some(path) = batch_file {
            return Flow::either_of(self.run_file(&path, None, &argv, state));
        }
        // Windows' own `find` searches text.
        if name.eq_ignore_ascii_case("find") {
            argv[0] = "findstr".into();
        }
        self.process(&state).exec(&argv);
        Flow::either(state)
    }
}

fn set(text: &str, state: &mut State) {
    let is_computed = text.starts_with('/');
    let text = if is_computed {
        text.get(2..).unwrap_or("").trim_start()
    } else {
        text
    };
    let text = match text.strip_prefix('"') {
        Some(inside) => inside.rsplit_once('"').map_or(inside, |(inside, _)| inside),
        None => text,
    };
    let Some((name, value)) = text.split_once('=') else {
        return;
    };
    let value = match value {
        _ if is_computed => Value::Text(UNKNOWN_TEXT.into()),
        "" => Value::Unset,
        value => Value::Text(value.into()),
    };
    let name = name.trim_end_matches(['+', '-', '*', ' ']);
    state.env.export(&name.to_uppercase(), value);
}
