//! `find` and `fd`. What they find is not worked out, only where it lies.

use gix_glob::wildmatch::Mode;

use super::options::scan;
use crate::effect::Access;
use crate::machine::{FileKind, Process, Sampler};
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, join};

/// Tests whose one argument must not be mistaken for an action.
const TESTS_WITH_VALUE: [&str; 16] = [
    "-path",
    "-ipath",
    "-wholename",
    "-regex",
    "-iregex",
    "-lname",
    "-newer",
    "-perm",
    "-size",
    "-user",
    "-group",
    "-mtime",
    "-mmin",
    "-newermt",
    "-regextype",
    "-xtype",
];

#[derive(Default)]
struct Query<'a> {
    follows_roots: bool,
    follows_all: bool,
    min_depth: usize,
    max_depth: Option<usize>,
    names: Vec<(&'a str, Mode)>,
    kind: Option<&'a str>,
    /// With `-o` or `!`, a test no longer has to hold for every file found.
    has_alternatives: bool,
    has_other_tests: bool,
    deletes: bool,
    prints: bool,
    /// Whether `-printf` makes the output something other than paths.
    formats: bool,
    /// Each command, and whether it runs in the found file's folder.
    commands: Vec<(&'a [String], bool)>,
}

pub fn find(process: &mut Process, argv: &[String]) {
    let mut query = Query::default();
    let mut rest = &argv[1..];
    while let [flag, after @ ..] = rest
        && matches!(
            flag.as_str(),
            "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-d" | "-X" | "-f" | "--"
        )
    {
        query.follows_roots |= flag == "-H";
        query.follows_all |= flag == "-L";
        rest = after;
    }
    let (roots, expression) = rest.split_at(
        rest.iter()
            .take_while(|word| !word.starts_with(['-', '(', '!']))
            .count(),
    );
    query.read(process, expression);
    if !query.deletes && query.commands.is_empty() && !process.stdio().output_matters() {
        return;
    }
    let roots: Vec<&str> = if roots.is_empty() {
        vec!["."]
    } else {
        roots.iter().map(String::as_str).collect()
    };
    let found: Vec<String> = roots
        .iter()
        .flat_map(|root| query.found_in(process, root))
        .collect();
    for path in &found {
        if query.deletes {
            process.effects().access(Access::Remove, path);
        }
        for (command, in_folder) in &query.commands {
            let local = join(".", base_name(path));
            let (folder, path) = if *in_folder {
                (dir_name(path), &local)
            } else {
                (".", path)
            };
            process.run(
                folder,
                &command
                    .iter()
                    .map(|word| word.replace("{}", path))
                    .collect::<Vec<_>>(),
            );
        }
    }
    if query.prints || (query.commands.is_empty() && !query.formats) {
        process.stdio().print_lines(found, false);
    }
}

impl<'a> Query<'a> {
    fn read(&mut self, process: &mut Process, mut expression: &'a [String]) {
        while let [word, rest @ ..] = expression {
            let value = rest.first().map_or("", String::as_str);
            let mut used = 1;
            match word.as_str() {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let ends = |at: &usize| {
                        rest[*at] == ";" || (rest[*at] == "+" && *at > 0 && rest[at - 1] == "{}")
                    };
                    used = (0..rest.len()).find(ends).unwrap_or(rest.len());
                    self.commands.push((&rest[..used], word.ends_with("dir")));
                }
                "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                    process.effects().access(Access::Write, value)
                }
                "-name" => self.names.push((value, Mode::empty())),
                "-iname" => self.names.push((value, Mode::IGNORE_CASE)),
                "-type" => self.kind = Some(value),
                "-maxdepth" => self.max_depth = value.parse().ok(),
                "-mindepth" => self.min_depth = value.parse().unwrap_or(0),
                "-printf" => self.formats = !value.starts_with("%p") && !value.starts_with("%h"),
                word if TESTS_WITH_VALUE.contains(&word) => self.has_other_tests = true,
                word => {
                    used = 0;
                    self.deletes |= word == "-delete";
                    self.prints |= word.starts_with("-print");
                    self.follows_all |= word == "-follow";
                    self.has_alternatives |= matches!(word, "-o" | "-or" | "!" | "-not" | ",");
                }
            }
            expression = rest.get(used..).unwrap_or_default();
        }
    }

    fn accepts(&self, name: &str, kind: FileKind) -> bool {
        let letter = match kind {
            FileKind::Dir => 'd',
            FileKind::Link if !self.follows_all => 'l',
            _ => 'f',
        };
        self.has_alternatives
            || (self.kind.is_none_or(|wanted| wanted.contains(letter))
                && self.names.iter().all(|(pattern, mode)| {
                    gix_glob::wildmatch((*pattern).into(), name.into(), *mode)
                }))
    }

    /// Whether [`Self::accepts`] is all that decides about an entry at the top.
    fn is_plain(&self) -> bool {
        !self.has_alternatives && !self.has_other_tests && self.min_depth <= 1
    }

    fn found_in(&self, process: &mut Process, root: &str) -> Vec<String> {
        let kind = process
            .files()
            .kind(root, self.follows_roots || self.follows_all);
        if matches!(kind, FileKind::File | FileKind::Link) || self.max_depth == Some(0) {
            return vec![root.to_owned()];
        }
        let is_shallow = kind == FileKind::Dir && self.max_depth == Some(1);
        let mut found = Vec::new();
        if !is_shallow {
            found.push(process.effects().anything_below(root));
        } else if self.min_depth == 0 && self.accepts(base_name(root), kind) {
            found.push(root.to_owned());
        }
        let mut accepted = Vec::new();
        // Links at the top are named too: a program that is given one writes wherever it points.
        for (name, kind) in process
            .files()
            .list(root)
            .into_iter()
            .filter(|(_, kind)| is_shallow || *kind == FileKind::Link)
        {
            let path = join(root, &name);
            if self.follows_all && !is_shallow && process.files().is_dir(&path) {
                found.push(process.effects().anything_below(&path));
            } else if self.accepts(&name, kind) && (is_shallow || self.is_plain()) {
                accepted.push((name, kind));
            }
        }
        found.extend(
            Sampler::names(&process.machine.purpose, &accepted)
                .iter()
                .map(|name| join(root, name)),
        );
        found
    }
}

pub fn fd(process: &mut Process, argv: &[String]) {
    let is_exec = |word: &String| matches!(word.as_str(), "-x" | "--exec" | "-X" | "--exec-batch");
    let (own, command) = argv
        .iter()
        .position(is_exec)
        .map_or((argv, &[][..]), |at| (&argv[..at], &argv[at + 1..]));
    let args = scan(
        own,
        "-e,--extension,-t,--type,-d,--max-depth,-E,--exclude,-S,--size= --search-path=",
    );
    let mut roots: Vec<&str> = args
        .operands
        .iter()
        .skip(1)
        .copied()
        .chain(args.values("--search-path"))
        .collect();
    if roots.is_empty() {
        roots.push(".");
    }
    let found: Vec<_> = roots
        .iter()
        .map(|root| process.effects().anything_below(root))
        .collect();
    if command.is_empty() {
        return process.stdio().print_lines(found, false);
    }
    for path in &found {
        let fill = |word: &String| {
            word.replace("{/}", UNKNOWN_TEXT)
                .replace("{.}", path)
                .replace("{}", path)
        };
        let mut filled: Vec<String> = command
            .iter()
            .filter(|word| *word != ";")
            .map(fill)
            .collect();
        if !command.iter().any(|word| word.contains('{')) {
            filled.push(path.clone());
        }
        process.run(".", &filled);
    }
}
