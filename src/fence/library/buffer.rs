//! A C string on the stack.

use core::ffi::CStr;
use core::mem::MaybeUninit;
use core::slice;

/// The kernel's own limit on a path, with its NUL.
const CAPACITY: usize = 4096;

pub struct Buffer {
    length: usize,
    bytes: [MaybeUninit<u8>; CAPACITY],
}

impl Buffer {
    pub fn new() -> Self {
        Self {
            length: 0,
            bytes: [const { MaybeUninit::uninit() }; CAPACITY],
        }
    }

    /// `None` if it does not fit.
    pub fn push(&mut self, text: &[u8]) -> Option<()> {
        let end = self.length + text.len();
        let room = self.bytes.get_mut(self.length..end.min(CAPACITY - 1))?;
        if room.len() < text.len() {
            return None;
        }
        for (slot, byte) in room.iter_mut().zip(text) {
            slot.write(*byte);
        }
        self.length = end;
        Some(())
    }

    /// The path through which `/proc` shows an open file.
    pub fn push_descriptor(&mut self, descriptor: usize) -> Option<()> {
        self.push(b"/proc/self/fd/")?;
        self.push_number(descriptor)
    }

    fn push_number(&mut self, number: usize) -> Option<()> {
        if number >= 10 {
            self.push_number(number / 10)?;
        }
        self.push(&[b'0' + (number % 10) as u8])
    }

    /// Replaces the text with what `read` writes, given a place and its size.
    ///
    /// # Safety
    /// `read` must have written as many bytes as it returns.
    pub unsafe fn fill(
        &mut self,
        read: impl FnOnce(*mut u8, usize) -> Option<usize>,
    ) -> Option<()> {
        self.length = 0;
        self.length = read(self.bytes.as_mut_ptr().cast(), CAPACITY - 1)?.min(CAPACITY - 1);
        Some(())
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `push` and `fill` have written the first `length` bytes.
        unsafe { slice::from_raw_parts(self.bytes.as_ptr().cast(), self.length) }
    }

    pub fn as_c_str(&mut self) -> &CStr {
        self.bytes[self.length.min(CAPACITY - 1)].write(0);
        // SAFETY: the bytes are written up to and including that NUL.
        unsafe { CStr::from_ptr(self.bytes.as_ptr().cast()) }
    }
}
