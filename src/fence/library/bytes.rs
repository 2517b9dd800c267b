//! Private versions of the C functions that the compiler calls.
//!
//! The loader would look each one up in the C library at the start of every program, and that is a
//! good part of what this library costs. The accesses are volatile so that the compiler does not
//! turn the loops back into calls.

core::arch::global_asm!(
    ".globl memcpy, memset, bcmp, strlen",
    ".hidden memcpy, memset, bcmp, strlen",
    ".set memcpy, {copy}",
    ".set memset, {fill}",
    ".set bcmp, {differ}",
    ".set strlen, {length}",
    copy = sym copy,
    fill = sym fill,
    differ = sym differ,
    length = sym length,
);

unsafe extern "C" fn copy(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    for at in 0..count {
        // SAFETY: as for `memcpy`.
        unsafe { to.add(at).write_volatile(from.add(at).read_volatile()) };
    }
    to
}

unsafe extern "C" fn fill(to: *mut u8, byte: i32, count: usize) -> *mut u8 {
    for at in 0..count {
        // SAFETY: as for `memset`.
        unsafe { to.add(at).write_volatile(byte as u8) };
    }
    to
}

unsafe extern "C" fn differ(a: *const u8, b: *const u8, count: usize) -> i32 {
    // SAFETY: as for `bcmp`.
    (0..count)
        .any(|at| unsafe { a.add(at).read_volatile() != b.add(at).read_volatile() })
        .into()
}

unsafe extern "C" fn length(text: *const u8) -> usize {
    // SAFETY: as for `strlen`.
    (0..)
        .take_while(|at| unsafe { text.add(*at).read_volatile() != 0 })
        .count()
}
