//! Starting another program, which may be one that the library cannot see into.

use core::ffi::{CStr, c_char};
use core::{iter, ptr};

use crate::ask::{answer_in, ask};
use crate::buffer::Buffer;
use crate::kernel::{self, AT_FDCWD, Strings};
use crate::rules::{self, Rules, environ, variable};
use crate::wire::{self, Answer, Change, tag};

const PRELOAD: &str = "LD_PRELOAD";
const MOST_VARIABLES: usize = 1024;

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
#[inline(never)]
unsafe fn decide(asked: &Start) -> Option<(Answer, bool)> {
    let rules = Rules::get()?;
    let library = rules.tagged(tag::LIBRARY).next()?;
    let mut path = Buffer::new();
    // SAFETY: the caller's.
    let (name, environment) = unsafe {
        (
            CStr::from_ptr(asked.program.as_ref()?),
            kernel::strings(asked.environment),
        )
    };
    if asked.searches_path && !name.to_bytes().contains(&b'/') {
        search(name, &mut path)?;
    } else {
        path.push(name.to_bytes())?;
    }
    let program = inspect(path.as_c_str())?;
    let can_load = program != Program::Foreign && kernel::may_read(library);
    let preloads = variable(environment.clone(), PRELOAD).unwrap_or_default();
    let is_passed_on = rules::contains(preloads, library.to_bytes())
        && variable(environment, wire::VARIABLE).is_some();
    if program == Program::Seen && can_load && is_passed_on {
        return None;
    }
    // SAFETY: the caller's.
    let arguments = unsafe { kernel::strings(asked.arguments) };
    let words = iter::once(path.as_c_str()).chain(arguments);
    Some((answer_in(ask(rules, Change::StartUnseen, words)), can_load))
}

fn search(name: &CStr, path: &mut Buffer) -> Option<()> {
    // SAFETY: the C library reads `environ` for the same search.
    let folders = variable(unsafe { kernel::strings(environ) }, "PATH").unwrap_or(b"/bin:/usr/bin");
    for folder in folders.split(|byte| *byte == b':') {
        path.truncate(0);
        path.push(if folder.is_empty() { b"." } else { folder })?;
        path.push(b"/")?;
        path.push(name.to_bytes())?;
        if kernel::may_run(path.as_c_str()) {
            return Some(());
        }
    }
    None
}

/// `None` if there is no such program.
fn inspect(path: &CStr) -> Option<Program> {
    const OUR_MACHINE: u8 = if cfg!(target_arch = "x86_64") {
        62
    } else {
        183
    };
    let status = kernel::status(AT_FDCWD, path, 0).filter(kernel::Status::is_file)?;
    let mut start = Buffer::new();
    if status.changes_user_or_group() || kernel::read_start(path, &mut start).is_none() {
        return Some(Program::Unseen);
    }
    let header = start.bytes();
    if !header.starts_with(b"\x7fELF") {
        return Some(Program::Seen);
    }
    if header.get(4) != Some(&2) || header.get(18) != Some(&OUR_MACHINE) {
        return Some(Program::Foreign);
    }
    let has_go_note = header.as_chunks::<4>().0.contains(b"Go\0\0");
    let is_bun = [&b"/bun"[..], b"/bunx", b"/bun.exe"]
        .iter()
        .any(|name| path.to_bytes().ends_with(name));
    if has_go_note || is_bun || names_loader(header) != Some(true) {
        return Some(Program::Unseen);
    }
    Some(Program::Seen)
}

/// Whether a 64-bit ELF file has a `PT_INTERP` segment, which only a dynamic program has.
fn names_loader(header: &[u8]) -> Option<bool> {
    const INTERPRETER: [u8; 4] = 3_u32.to_le_bytes();
    let offset = usize::from_le_bytes(*header.get(32..)?.first_chunk()?);
    let count = u16::from_le_bytes(*header.get(56..)?.first_chunk()?);
    let (segments, _) = header.get(offset..)?.as_chunks::<56>();
    Some(
        segments
            .iter()
            .take(count.into())
            .any(|segment| segment.starts_with(&INTERPRETER)),
    )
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
