//! The entries that the launcher has put into the environment. `wire.rs` describes them.

use core::ffi::CStr;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::kernel::{self, Strings};
use crate::wire::{self, tag};

unsafe extern "C" {
    pub static environ: Strings;
}

/// The entries, each ended by NUL. Only [`load`] writes them, before it sets `LENGTH`.
static mut ENTRIES: [u8; wire::MOST_BYTES] = [0; wire::MOST_BYTES];
/// 0 while the fence is off.
static LENGTH: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub struct Rules(&'static [u8]);

/// Takes a copy, since a program may clear or overwrite its environment.
pub extern "C" fn load() {
    // SAFETY: the C library sets up `environ` before any library starts.
    let Some(text) = variable(unsafe { kernel::strings(environ) }, wire::VARIABLE) else {
        return;
    };
    if text.len() > wire::MOST_BYTES {
        return;
    }
    let place = &raw mut ENTRIES;
    // SAFETY: the loader calls this once, and nobody reads the entries while `LENGTH` is 0.
    let entries = unsafe { &mut *place };
    let mut bytes = text.iter();
    let mut length = 0;
    while let (Some(byte), Some(slot)) = (bytes.next(), entries.get_mut(length)) {
        *slot = match byte {
            b';' => 0,
            b'%' if bytes.next() == Some(&b's') => b';',
            other => *other,
        };
        length += 1;
    }
    LENGTH.store(length, Ordering::Release);
}

pub fn turn_off() {
    LENGTH.store(0, Ordering::Relaxed);
}

/// The value of the variable `name`.
pub fn variable<'a>(mut all: impl Iterator<Item = &'a CStr>, name: &str) -> Option<&'a [u8]> {
    all.find_map(|pair| {
        pair.to_bytes()
            .strip_prefix(name.as_bytes())?
            .strip_prefix(b"=")
    })
}

impl Rules {
    /// `None` while the fence is off.
    pub fn get() -> Option<Self> {
        let place = &raw const ENTRIES;
        match LENGTH.load(Ordering::Acquire) {
            0 => None,
            // SAFETY: `load` has finished writing.
            length => unsafe { &*place }.get(..length).map(Self),
        }
    }

    fn entries(self) -> impl Iterator<Item = (u8, &'static CStr)> {
        let mut rest = self.0;
        core::iter::from_fn(move || {
            let (tag, after) = rest.split_first()?;
            let text = CStr::from_bytes_until_nul(after).ok()?;
            rest = after.get(text.count_bytes() + 1..)?;
            Some((*tag, text))
        })
    }

    pub fn tagged(self, wanted: u8) -> impl Iterator<Item = &'static CStr> {
        let entries = self.entries().filter(move |(tag, _)| *tag == wanted);
        entries.map(|(_, text)| text)
    }

    fn places(self) -> impl Iterator<Item = (u8, &'static [u8])> {
        let is_rule = |tag: u8| matches!(tag, tag::FREE | tag::FREE_FOR_GIT | tag::ASK);
        let rules = self.entries().filter(move |(tag, _)| is_rule(*tag));
        rules.map(|(tag, path)| (tag, path.to_bytes()))
    }

    /// Whether the rule that holds `path` lets it be changed. `None` if no rule holds it.
    pub fn frees(self, path: &[u8]) -> Option<bool> {
        let (tag, _) = self.places().find(|(_, top)| below(path, top).is_some())?;
        Some(tag == tag::FREE || tag == tag::FREE_FOR_GIT && kernel::is_git())
    }

    pub fn has_rule_at_or_below(self, folder: &[u8]) -> bool {
        self.places().any(|(_, path)| below(path, folder).is_some())
    }

    pub fn has_rule_directly_in(self, folder: &[u8]) -> bool {
        let is_one_name = |rest: &[u8]| rest.iter().filter(|byte| **byte == b'/').count() == 1;
        self.places()
            .any(|(_, path)| below(path, folder).is_some_and(is_one_name))
    }

    pub fn has_fragments(self) -> bool {
        // They come first, which spares the ordinary write a search.
        self.0.first() == Some(&tag::FRAGMENT)
    }

    pub fn has_fragment_of(self, text: &[u8]) -> bool {
        let is_in_text = |fragment: &CStr| contains(text, fragment.to_bytes());
        self.has_fragments() && self.tagged(tag::FRAGMENT).any(is_in_text)
    }
}

/// What follows `top` in `path`, if `path` is `top` or lies in it.
fn below<'a>(path: &'a [u8], top: &[u8]) -> Option<&'a [u8]> {
    let rest = path.strip_prefix(top)?;
    matches!(rest.first(), None | Some(b'/')).then_some(rest)
}

pub fn contains(text: &[u8], part: &[u8]) -> bool {
    part.is_empty() || text.windows(part.len()).any(|window| window == part)
}
