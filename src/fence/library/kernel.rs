//! System calls, made without the C library so that they touch neither `errno` nor our wrappers.

use core::arch::asm;
use core::ffi::{CStr, c_char, c_int};
use core::ptr;

use crate::buffer::Buffer;

pub const AT_FDCWD: c_int = -100;
pub const AT_SYMLINK_NOFOLLOW: c_int = 0x100;
pub const AT_SYMLINK_FOLLOW: c_int = 0x400;
const AT_EMPTY_PATH: c_int = 0x1000;
const O_NONBLOCK: usize = 0o4000;
const O_CLOEXEC: usize = 0o2000000;
const O_PATH: usize = 0o10000000;
const ENOENT: isize = 2;
const EINTR: isize = 4;
const EBADF: isize = 9;
const EACCES: isize = 13;
const ENOTDIR: isize = 20;
const ENAMETOOLONG: isize = 36;
const ELOOP: isize = 40;
pub const SIGCHLD: usize = 17;

/// A null-terminated list of C strings, such as `argv`.
pub type Strings = *const *const c_char;

macro_rules! numbers {
    ($($name:ident = $x86_64:literal, $aarch64:literal;)*) => {
        $(const $name: usize = if cfg!(target_arch = "x86_64") { $x86_64 } else { $aarch64 };)*
    };
}

numbers! {
    CLOSE = 3, 57;
    MMAP = 9, 222;
    SIGACTION = 13, 134;
    SIGPROCMASK = 14, 135;
    PREAD = 17, 67;
    CLONE = 56, 220;
    EXECVE = 59, 221;
    WAIT4 = 61, 260;
    PRCTL = 157, 167;
    CLOCK_GETTIME = 228, 113;
    EXIT_GROUP = 231, 94;
    OPENAT = 257, 56;
    READLINKAT = 267, 78;
    FACCESSAT = 269, 48;
    MEMFD_CREATE = 319, 279;
    STATX = 332, 291;
}

/// Returns the result, or the negated error number.
///
/// # Safety
/// The arguments must be what the call expects.
unsafe fn call<const N: usize>(number: usize, given: [usize; N]) -> isize {
    let mut args = [0; 6];
    args[..N].copy_from_slice(&given);
    let result;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the caller's.
    unsafe {
        asm!("syscall", inlateout("rax") number => result,
            in("rdi") args[0], in("rsi") args[1], in("rdx") args[2],
            in("r10") args[3], in("r8") args[4], in("r9") args[5],
            lateout("rcx") _, lateout("r11") _, options(nostack));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the caller's.
    unsafe {
        asm!("svc 0", in("x8") number, inlateout("x0") args[0] => result,
            in("x1") args[1], in("x2") args[2], in("x3") args[3],
            in("x4") args[4], in("x5") args[5], options(nostack));
    }
    result
}

fn success(result: isize) -> Option<usize> {
    usize::try_from(result).ok()
}

/// The kernel's `struct statx`.
#[repr(C)]
#[derive(Default)]
pub struct Status {
    _mask_to_attributes: [u32; 4],
    pub links: u32,
    _owners: [u32; 2],
    mode: u16,
    inode: u64,
    _size_to_access_time: [u64; 5],
    birth: [u64; 2],
    _other_times: [u64; 5],
    device: u64,
    _rest: [u64; 14],
}

impl Status {
    pub fn is_file(&self) -> bool {
        self.mode & 0o170000 == 0o100000
    }

    pub fn is_dir(&self) -> bool {
        self.mode & 0o170000 == 0o040000
    }

    pub fn is_link(&self) -> bool {
        self.mode & 0o170000 == 0o120000
    }

    pub fn changes_user_or_group(&self) -> bool {
        self.mode & 0o6000 != 0
    }

    /// A hash that is never 0. The time of birth tells a file from an earlier one with its inode.
    pub fn identity(&self) -> u64 {
        let mut hash = 0_u64;
        for part in [self.device, self.birth[0], self.birth[1], self.inode] {
            hash = (hash.rotate_left(29) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        hash.max(1)
    }
}

/// The kernel would not say, so the program's own call may still succeed.
pub struct Unknown;

/// `None` if the path leads nowhere, for the program as for us. An empty `path` means `dir` itself.
pub fn status(dir: c_int, path: &CStr, flags: c_int) -> Result<Option<Status>, Unknown> {
    const TYPE_MODE_LINKS_INODE_BIRTH: usize = 0x907;
    let mut status = Status::default();
    let args = [
        dir as usize,
        path.as_ptr() as usize,
        (flags | AT_EMPTY_PATH) as usize,
        TYPE_MODE_LINKS_INODE_BIRTH,
        &raw mut status as usize,
    ];
    // SAFETY: `status` has the kernel's layout.
    match -unsafe { call(STATX, args) } {
        0 => Ok(Some(status)),
        ENOENT | EBADF | EACCES | ENOTDIR | ENAMETOOLONG | ELOOP => Ok(None),
        _ => Err(Unknown),
    }
}

pub fn read_link(dir: c_int, path: &CStr, target: &mut Buffer) -> Option<()> {
    let (dir, path) = (dir as usize, path.as_ptr() as usize);
    // SAFETY: the buffer has that much room, and the kernel returns how much it has written.
    unsafe {
        target.fill(|place, room| success(call(READLINKAT, [dir, path, place as usize, room])))
    }
}

/// Replaces the path of a folder in `folder` with its absolute path, free of links.
#[inline(never)]
pub fn resolve_folder(dir: c_int, folder: &mut Buffer) -> Option<()> {
    folder.push(b".")?;
    let file = File::open(dir, folder.as_c_str(), O_PATH)?;
    let mut link = Buffer::new();
    link.push_descriptor(file.0)?;
    read_link(AT_FDCWD, link.as_c_str(), folder)
}

/// Seconds since the machine started.
pub fn second() -> u64 {
    const MONOTONIC_COARSE: usize = 6;
    let mut time = [0_u64; 2];
    // SAFETY: the kernel writes two numbers.
    unsafe {
        call(
            CLOCK_GETTIME,
            [MONOTONIC_COARSE, time.as_mut_ptr() as usize],
        )
    };
    time[0]
}

pub fn may_read(path: &CStr) -> bool {
    may(path, 4)
}

pub fn may_run(path: &CStr) -> bool {
    may(path, 1)
}

fn may(path: &CStr, right: usize) -> bool {
    // SAFETY: the kernel only reads the path.
    unsafe {
        call(
            FACCESSAT,
            [AT_FDCWD as usize, path.as_ptr() as usize, right],
        ) == 0
    }
}

pub struct File(usize);

impl File {
    pub fn to_read(path: &CStr) -> Option<Self> {
        Self::open(AT_FDCWD, path, O_NONBLOCK)
    }

    /// Fills as much of `bytes` as the file has from `offset` on.
    pub fn read_at(&self, offset: usize, bytes: &mut [u8]) -> Option<usize> {
        // SAFETY: the kernel writes at most that many bytes.
        success(unsafe {
            call(
                PREAD,
                [self.0, bytes.as_mut_ptr() as usize, bytes.len(), offset],
            )
        })
    }

    fn open(dir: c_int, path: &CStr, flags: usize) -> Option<Self> {
        let args = [dir as usize, path.as_ptr() as usize, flags | O_CLOEXEC];
        // SAFETY: the kernel only reads the path.
        success(unsafe { call(OPENAT, args) }).map(Self)
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { close(self.0) };
    }
}

/// # Safety
/// Nothing in this process may use the descriptor again.
pub unsafe fn close(descriptor: usize) {
    // SAFETY: the caller's.
    unsafe { call(CLOSE, [descriptor]) };
}

/// A descriptor of a new file that has no name.
pub fn nameless_file() -> Option<c_int> {
    // SAFETY: the kernel only reads the label.
    success(unsafe { call(MEMFD_CREATE, [c"treefence".as_ptr() as usize]) }).map(|fd| fd as c_int)
}

/// Whether the running program is git or one of its helpers.
pub fn is_git() -> bool {
    const GET_NAME: usize = 16;
    let mut name = [0_u8; 16];
    // SAFETY: a name has at most 16 bytes.
    unsafe { call(PRCTL, [GET_NAME, name.as_mut_ptr() as usize]) };
    name.starts_with(b"git\0") || name.starts_with(b"git-")
}

/// Memory for `count` values, which is never given back.
///
/// # Safety
/// All zeroes must be a valid `T`.
pub unsafe fn zeroed<T: Copy>(count: usize) -> Option<&'static mut [T]> {
    const READ_WRITE: usize = 3;
    const PRIVATE_ANONYMOUS: usize = 0x22;
    let size = count * size_of::<T>();
    // SAFETY: the kernel returns fresh, zeroed memory of that size.
    unsafe {
        let start = success(call(
            MMAP,
            [0, size, READ_WRITE, PRIVATE_ANONYMOUS, usize::MAX],
        ))?;
        Some(core::slice::from_raw_parts_mut(start as *mut _, count))
    }
}

/// Sets which signals this thread blocks, and returns those that it blocked before.
pub fn block_signals(mask: u64) -> u64 {
    const SET_MASK: usize = 2;
    let mut old = 0_u64;
    // SAFETY: the kernel's signal set has 8 bytes.
    unsafe {
        call(
            SIGPROCMASK,
            [SET_MASK, &raw const mask as usize, &raw mut old as usize, 8],
        )
    };
    old
}

pub fn restore_default_action(signal: usize) {
    let action = [0_usize; 4];
    // SAFETY: all zeroes is the default action.
    unsafe { call(SIGACTION, [signal, action.as_ptr() as usize, 0, 8]) };
}

/// Runs `work` in a copy of this process, and returns its exit code, if it has one. The copy's end
/// sends no signal, and the program's own `wait` does not see it, unless it starts another program.
pub fn in_child(work: impl FnOnce() -> u8) -> Option<u8> {
    const ANY_KIND_OF_CHILD: usize = 0x4000_0000;
    // SAFETY: the child shares no memory, and never returns.
    let child = success(unsafe { call(CLONE, [0]) })?;
    if child == 0 {
        exit(work());
    }
    let mut status = 0_u32;
    let args = [child, &raw mut status as usize, ANY_KIND_OF_CHILD];
    let mut result = -EINTR;
    while result == -EINTR {
        // SAFETY: the kernel writes one integer.
        result = unsafe { call(WAIT4, args) };
    }
    success(result)?;
    let signal = status & 0x7f;
    if signal != 0 {
        return None;
    }
    Some((status >> 8) as u8)
}

/// Returns only if it fails. Both lists must end in a null pointer.
pub fn execute(arguments: &[*const c_char], environment: &[*const c_char]) {
    let program = arguments.first().copied().unwrap_or(ptr::null());
    let args = [
        program as usize,
        arguments.as_ptr() as usize,
        environment.as_ptr() as usize,
    ];
    // SAFETY: the kernel only reads, and checks each pointer.
    unsafe { call(EXECVE, args) };
}

pub fn exit(code: u8) -> ! {
    loop {
        // SAFETY: it takes no pointer.
        unsafe { call(EXIT_GROUP, [code.into()]) };
    }
}

/// # Safety
/// `list` must be null, or a list of C strings that ends in a null pointer and outlives `'a`.
pub unsafe fn strings<'a>(mut list: Strings) -> impl Iterator<Item = &'a CStr> + Clone {
    core::iter::from_fn(move || {
        // SAFETY: the caller's.
        unsafe {
            let string = list.as_ref()?.as_ref()?;
            list = list.add(1);
            Some(CStr::from_ptr(string))
        }
    })
}
