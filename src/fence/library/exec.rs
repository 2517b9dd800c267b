//! Starting another program, which may be one that the library cannot see into.

use core::ffi::{CStr, c_char};
use core::{iter, ptr};

use crate::ask::{answer_in, ask};
use crate::buffer::Buffer;
use crate::kernel::{self, AT_FDCWD, File, Strings};
use crate::rules::{self, Rules, variable};
use crate::wire::{self, Answer, Change, tag};

const PRELOAD: &str = "LD_PRELOAD";
const MOST_VARIABLES: usize = 1024;
/// The kernel's own bound on a chain of scripts that name one another as interpreter.
const MOST_SCRIPTS: usize = 5;

pub struct Start {
    pub program: *const c_char,
    pub searches_path: bool,
    pub arguments: Strings,
    pub environment: Strings,
}

#[derive(PartialEq, Eq)]
enum Program {
    Seen,
    /// Static, set-user-ID, or with a runtime that bypasses the C library.
    Unseen,
    /// For another word size or processor. Its loader would complain of this library.
    Foreign,
}

/// Calls `start` with the program and the environment to use. `None` if the program is refused.
///
/// # Safety
/// The pointers must be fit for `execve`.
pub unsafe fn check<T>(asked: Start, start: impl FnOnce(*const c_char, Strings) -> T) -> Option<T> {
    // SAFETY: the caller's.
    let (answer, can_load) = unsafe { decide(&asked) }.unwrap_or((Answer::Pass, true));
    let program = match answer {
        Answer::Refuse => return None,
        Answer::Pretend => c"/bin/true".as_ptr(),
        _ => asked.program,
    };
    if can_load {
        return Some(start(program, asked.environment));
    }
    // SAFETY: the caller's.
    Some(unsafe { without_library(asked.environment, |environment| start(program, environment)) })
}

/// The answer, and whether the program can load this library.
unsafe fn decide(asked: &Start) -> Option<(Answer, bool)> {
    let rules = Rules::get()?;
    // SAFETY: the caller's.
    let name = unsafe { CStr::from_ptr(asked.program.as_ref()?) };
    if asked.searches_path && !name.to_bytes().contains(&b'/') {
        // SAFETY: the caller's.
        return search(name, |path| unsafe { decide_on(rules, path, asked) });
    }
    // SAFETY: the caller's.
    unsafe { decide_on(rules, name, asked) }
}

#[inline(never)]
unsafe fn decide_on(rules: Rules, path: &CStr, asked: &Start) -> Option<(Answer, bool)> {
    let library = rules.tagged(tag::LIBRARY).next()?;
    // SAFETY: the caller's.
    let (arguments, environment) = unsafe {
        (
            kernel::strings(asked.arguments),
            kernel::strings(asked.environment),
        )
    };
    let program = inspect(path, MOST_SCRIPTS)?;
    let can_load = program != Program::Foreign && kernel::may_read(library);
    let preloads = variable(environment.clone(), PRELOAD).unwrap_or_default();
    let is_passed_on = rules::contains(preloads, library.to_bytes())
        && variable(environment, wire::VARIABLE).is_some();
    if program == Program::Seen && can_load && is_passed_on {
        return None;
    }
    let code = ask(
        rules,
        Change::StartUnseen,
        iter::once(path).chain(arguments),
    );
    Some((answer_in(code), can_load))
}

/// Calls `found` with the program that `name` stands for on `PATH`.
#[inline(never)]
fn search<T>(name: &CStr, found: impl FnOnce(&CStr) -> Option<T>) -> Option<T> {
    let mut path = Buffer::new();
    // SAFETY: the C library reads `environ` for the same search.
    let folders = variable(unsafe { kernel::strings(rules::environment()) }, "PATH")
        .unwrap_or(b"/bin:/usr/bin");
    for folder in folders.split(|byte| *byte == b':') {
        path.truncate(0);
        path.push(if folder.is_empty() { b"." } else { folder })?;
        path.push(b"/")?;
        path.push(name.to_bytes())?;
        if kernel::may_run(path.as_c_str()) {
            return found(path.as_c_str());
        }
    }
    None
}

/// `None` if there is no such program.
fn inspect(path: &CStr, scripts_left: usize) -> Option<Program> {
    const OUR_MACHINE: u8 = if cfg!(target_arch = "x86_64") {
        62
    } else {
        183
    };
    const INTERPRETER: u32 = 3;
    const NOTE: u32 = 4;
    let Ok(status) = kernel::status(AT_FDCWD, path, 0) else {
        return Some(Program::Unseen);
    };
    let status = status.filter(kernel::Status::is_file)?;
    // Bun bypasses the C library, and the library does not see whom a signal reaches.
    let is_known_unseen = ["/bun", "/bunx", "/bun.exe", "/killall", "/pkill"]
        .iter()
        .any(|name| path.to_bytes().ends_with(name.as_bytes()));
    let Some(file) = File::to_read(path) else {
        return Some(Program::Unseen);
    };
    let mut header = [0; 1024];
    if file.read_at(0, &mut header).is_none() {
        return Some(Program::Unseen);
    }
    if let Some(interpreter) = interpreter_in(&mut header) {
        return inspect(interpreter, scripts_left.checked_sub(1)?);
    }
    if !header.starts_with(b"\x7fELF") {
        return Some(Program::Seen);
    }
    if header[4] != 2 || header[18] != OUR_MACHINE {
        return Some(Program::Foreign);
    }
    let is_go_note = |bytes: &[u8]| bytes.as_chunks::<4>().0.contains(b"Go\0\0");
    let (mut is_dynamic, mut is_go) = (false, is_go_note(&header));
    for (kind, offset) in segments(&header)? {
        is_dynamic |= kind == INTERPRETER;
        let mut note = [0; 16];
        if kind == NOTE && offset >= header.len() && file.read_at(offset, &mut note).is_some() {
            is_go |= is_go_note(&note);
        }
    }
    if is_dynamic && !is_go && !is_known_unseen && !status.changes_user_or_group() {
        Some(Program::Seen)
    } else {
        Some(Program::Unseen)
    }
}

/// The program that a script's `#!` line names. Its end is marked in `header`.
fn interpreter_in(header: &mut [u8]) -> Option<&CStr> {
    if !header.starts_with(b"#!") {
        return None;
    }
    let start = 2 + header
        .iter()
        .skip(2)
        .position(|byte| !b" \t".contains(byte))?;
    let line = header.get_mut(start..)?;
    *line.iter_mut().find(|byte| b" \t\n\0".contains(byte))? = 0;
    CStr::from_bytes_until_nul(line)
        .ok()
        .filter(|path| !path.is_empty())
}

/// The type and the offset of each segment that a 64-bit ELF header lists.
fn segments(header: &[u8]) -> Option<impl Iterator<Item = (u32, usize)>> {
    let table = usize::from_le_bytes(*header.get(32..)?.first_chunk()?);
    let count = u16::from_le_bytes(*header.get(56..)?.first_chunk()?);
    let (rows, _) = header.get(table..).unwrap_or_default().as_chunks::<56>();
    Some(rows.iter().take(count.into()).filter_map(|row| {
        let kind = u32::from_le_bytes(*row.first_chunk()?);
        Some((kind, usize::from_le_bytes(*row[8..].first_chunk()?)))
    }))
}

/// Calls `start` with a copy of `environment` whose `LD_PRELOAD` lacks this library.
#[inline(never)]
unsafe fn without_library<T>(environment: Strings, start: impl FnOnce(Strings) -> T) -> T {
    // SAFETY: the caller's.
    let pairs = unsafe { kernel::strings(environment) };
    let mut preload = Buffer::new();
    if other_preloads(pairs.clone(), &mut preload).is_none()
        || pairs.clone().count() > MOST_VARIABLES
    {
        return start(environment);
    }
    let mut copy = [ptr::null(); MOST_VARIABLES + 1];
    for (slot, pair) in copy.iter_mut().zip(pairs) {
        *slot = match variable(iter::once(pair), PRELOAD) {
            Some(_) => preload.as_c_str().as_ptr(),
            None => pair.as_ptr(),
        };
    }
    start(copy.as_ptr())
}

fn other_preloads<'a>(pairs: impl Iterator<Item = &'a CStr>, pair: &mut Buffer) -> Option<()> {
    let library = Rules::get()?.tagged(tag::LIBRARY).next()?;
    pair.push(PRELOAD.as_bytes())?;
    pair.push(b"=")?;
    for other in variable(pairs, PRELOAD)?.split(|byte| b": ".contains(byte)) {
        if other != library.to_bytes() {
            pair.push(other)?;
            pair.push(b":")?;
        }
    }
    Some(())
}
