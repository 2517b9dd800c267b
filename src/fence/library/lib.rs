//! The fence: a library in `LD_PRELOAD` that sees each write as a program makes it.
//!
//! It wraps the C library's functions that change files. A write that the rules show to be the
//! agent's own, or outside the repository, goes on at once. Any other is put to the treefence
//! binary, which has the policy, and fails with `EROFS` if that refuses. When anything is missing
//! or goes wrong, the write goes on, and the binary is asked to check the call afterwards.
//!
//! The code runs in any thread, after `fork` and in signal handlers. So it allocates nothing, takes
//! no lock, and makes its own system calls, which leave `errno` alone.
//!
//! This is a crate of its own. `build.rs` compiles it, and the binary carries the result.
#![no_std]

mod ask;
mod buffer;
mod bytes;
mod check;
mod exec;
mod kernel;
mod rules;
mod wire;
mod wrappers;

#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! {
    kernel::exit(127)
}

// `core` is built to unwind and names this function, which nothing calls here.
core::arch::global_asm!(
    ".globl rust_eh_personality",
    ".hidden rust_eh_personality",
    "rust_eh_personality: ret"
);

/// The loader runs this before `main`, while the environment is as the parent passed it.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = rules::load;

/// AddressSanitizer aborts if another library is loaded ahead of its own.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const core::ffi::c_char {
    c"verify_asan_link_order=0".as_ptr()
}
