//! The entries that the launcher has put into the environment. `wire.rs` describes them.

use core::ffi::CStr;
use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering};

use crate::kernel::{self, Strings};
use crate::wire::{self, tag};

unsafe extern "C" {
    static mut environ: Strings;
}

/// Our copy of the entries, in which each ends in NUL, and one more NUL ends them all. Null while
/// the fence is off.
static COPY: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());

#[derive(Clone, Copy)]
pub struct Rules(*const u8);

/// The program's environment as it is now.
pub fn environment() -> Strings {
    // SAFETY: as in the C library, the program must not change it in another thread meanwhile.
    unsafe { (&raw const environ).read() }
}

/// Takes the copy before `main`, since a program may clear its environment or write its title
/// over it.
pub extern "C" fn load() {
    // SAFETY: the C library sets up `environ` before any library starts.
    let text = variable(unsafe { kernel::strings(environment()) }, wire::VARIABLE);
    if let Some(copy) = text.and_then(decode) {
        COPY.store(copy, Ordering::Release);
    }
}

pub fn turn_off() {
    COPY.store(ptr::null_mut(), Ordering::Relaxed);
}

fn decode(text: &[u8]) -> Option<*mut u8> {
    // SAFETY: zero is a valid byte.
    let copy = unsafe { kernel::zeroed::<u8>(text.len() + 2) }?;
    let mut bytes = text.iter();
    for slot in copy.iter_mut() {
        *slot = match bytes.next() {
            None | Some(b';') => 0,
            Some(b'%') if bytes.next() == Some(&b's') => b';',
            Some(other) => *other,
        };
    }
    Some(copy.as_mut_ptr())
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
        let copy = COPY.load(Ordering::Acquire);
        if copy.is_null() {
            return None;
        }
        Some(Self(copy))
    }

    fn entries(self) -> impl Iterator<Item = (u8, &'static CStr)> {
        let mut next = self.0;
        core::iter::from_fn(move || {
            // SAFETY: `decode` has ended each entry with NUL, and the last one with two.
            unsafe {
                let tag = Some(*next).filter(|tag| *tag != 0)?;
                let text = CStr::from_ptr(next.add(1).cast());
                next = next.add(text.count_bytes() + 2);
                Some((tag, text))
            }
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
        // SAFETY: the copy has at least its final NUL.
        unsafe { *self.0 == tag::FRAGMENT }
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
