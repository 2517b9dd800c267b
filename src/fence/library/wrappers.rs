//! The C library's functions that change files or start programs.
//!
//! Each wrapper decides, and then calls the next library's function of the same name. `open` and
//! its kin are variadic in C; on both supported processors a fixed last argument is passed the same
//! way.

use core::ffi::{CStr, c_char, c_int, c_uint, c_void};
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use core::{mem, ptr};

use crate::ask::pass_unchecked;
use crate::buffer::Buffer;
use crate::check::{Named, check, check_exchange, check_rename};
use crate::exec::{self, Start};
use crate::kernel::{self, AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW, Strings};
use crate::rules::environment;
use crate::wire::Answer;
use crate::wire::Change::{Attributes, Create, HardLink, MakeDir, Remove, Write};

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    safe fn __errno_location() -> *mut c_int;
}

const EROFS: c_int = 30;
const ENOSYS: c_int = 38;
const RENAME_EXCHANGE: c_uint = 2;

type Text = *const c_char;
/// A pointer or a number that is only passed on.
type Any = usize;

#[repr(transparent)]
struct Descriptor(c_int);
#[repr(transparent)]
struct Stream(*mut c_void);

/// What a wrapped function returns.
trait Returned: Sized {
    const FAILURE: Self;

    /// A success that has changed nothing, if the function can have one.
    fn fake_success() -> Option<Self> {
        None
    }
}

impl Returned for c_int {
    const FAILURE: Self = -1;

    fn fake_success() -> Option<Self> {
        Some(0)
    }
}

impl Returned for Descriptor {
    const FAILURE: Self = Self(-1);

    fn fake_success() -> Option<Self> {
        kernel::nameless_file().map(Self)
    }
}

impl Returned for Stream {
    const FAILURE: Self = Self(ptr::null_mut());

    fn fake_success() -> Option<Self> {
        let fdopen = next(&AtomicPtr::default(), "fdopen\0");
        // SAFETY: that is its signature. The descriptor is new, and the stream takes it over.
        unsafe {
            let fdopen: Option<unsafe extern "C" fn(c_int, Text) -> Self> = mem::transmute(fdopen);
            Some(fdopen?(kernel::nameless_file()?, c"w+".as_ptr()))
        }
    }
}

impl Returned for Any {
    const FAILURE: Self = 0;
}

fn fail<T: Returned>(error: c_int) -> T {
    // SAFETY: it points to this thread's `errno`.
    unsafe { *__errno_location() = error };
    T::FAILURE
}

/// The next library's function `name`, which `known` remembers.
fn next(known: &AtomicPtr<c_void>, name: &str) -> *mut c_void {
    const NEXT_LIBRARY: *mut c_void = ptr::without_provenance_mut(usize::MAX);
    let mut function = known.load(Ordering::Relaxed);
    if function.is_null() {
        // SAFETY: the name ends in NUL, and `errno` is this thread's.
        unsafe {
            let error = *__errno_location();
            function = dlsym(NEXT_LIBRARY, name.as_ptr().cast());
            *__errno_location() = error;
        }
        known.store(function, Ordering::Relaxed);
    }
    function
}

/// Each row is a function and its body, in which the first name stands for the next library's.
macro_rules! wrap {
    ($real:ident; $(fn $name:ident($($arg:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        /// Where the next library's functions are.
        struct Known { $($name: AtomicPtr<c_void>),* }
        static KNOWN: Known = Known { $($name: AtomicPtr::new(ptr::null_mut())),* };

        /// `dlsym` takes the loader's lock, which is unsafe in a signal handler and can deadlock
        /// under threads. So all is looked up before a program first has either.
        fn look_up_all() {
            $(next(&KNOWN.$name, concat!(stringify!($name), "\0"));)*
        }

        $(#[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($arg: $type),*) -> $result {
            let function = next(&KNOWN.$name, concat!(stringify!($name), "\0"));
            if function.is_null() {
                return fail(ENOSYS);
            }
            // SAFETY: the function has this signature, and gets what our own caller vouches for.
            unsafe {
                let $real = mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) -> $result>(function);
                wrap!(@go $body, $real($($arg),*))
            }
        })*
    };
    (@go $body:expr, $call:expr) => {
        match Step::from($body) {
            Step::Go(Answer::Refuse) => fail(EROFS),
            Step::Go(Answer::Pretend) => Returned::fake_success().unwrap_or_else(|| fail(EROFS)),
            Step::Go(_) => $call,
            Step::Done(result) => result,
        }
    };
}

/// What a wrapper's body comes to.
enum Step<T> {
    Go(Answer),
    /// The body has called the next library's function itself.
    Done(T),
}

impl<T> From<Answer> for Step<T> {
    fn from(answer: Answer) -> Self {
        Self::Go(answer)
    }
}

/// The path itself, and not what a final link leads to.
fn entry(dir: c_int, path: Text) -> Named {
    Named {
        dir,
        path,
        follows_link: false,
    }
}

fn target(dir: c_int, path: Text) -> Named {
    Named {
        dir,
        path,
        follows_link: true,
    }
}

fn by_flags(dir: c_int, path: Text, flags: c_int) -> Named {
    Named {
        dir,
        path,
        follows_link: flags & AT_SYMLINK_NOFOLLOW == 0,
    }
}

fn by_path(program: Text, arguments: Strings, environment: Strings) -> Start {
    Start {
        program,
        searches_path: false,
        arguments,
        environment,
    }
}

fn by_name(program: Text, arguments: Strings, environment: Strings) -> Start {
    Start {
        searches_path: true,
        ..by_path(program, arguments, environment)
    }
}

fn may_write(flags: c_int) -> bool {
    const WRITING_CREATE_OR_TRUNCATE: c_int = 0o1103;
    const PATH_ONLY_OR_NAMELESS: c_int = 0o30000000;
    flags & WRITING_CREATE_OR_TRUNCATE != 0 && flags & PATH_ONLY_OR_NAMELESS == 0
}

unsafe fn check_open(dir: c_int, path: Text, flags: c_int) -> Answer {
    const CREATE_NEW: c_int = 0o300;
    // SAFETY: the caller's.
    unsafe {
        if !may_write(flags) {
            Answer::Pass
        } else if flags & CREATE_NEW == CREATE_NEW {
            check(Create, entry(dir, path))
        } else {
            check(Write, target(dir, path))
        }
    }
}

/// For a file that `posix_spawn` will open, which it does without calling us.
unsafe fn check_later_open(path: Text, flags: c_int) -> Step<c_int> {
    // The folder that a relative path starts from may be another by then.
    // SAFETY: the caller's.
    if may_write(flags) && unsafe { *path } as u8 != b'/' {
        return pass_unchecked().into();
    }
    // SAFETY: the caller's.
    match unsafe { check_open(AT_FDCWD, path, flags) } {
        Answer::Pass => Answer::Pass.into(),
        _ => Step::Done(EROFS),
    }
}

unsafe fn check_stream(path: Text, mode: Text) -> Answer {
    // SAFETY: the caller's.
    unsafe {
        match CStr::from_ptr(mode).to_bytes() {
            [b'r', flags @ ..] if !flags.contains(&b'+') => Answer::Pass,
            _ => check(Write, target(AT_FDCWD, path)),
        }
    }
}

unsafe fn check_link(from: Named, to: Named) -> Answer {
    // SAFETY: the caller's.
    unsafe {
        match check(HardLink, from) {
            Answer::Refuse => Answer::Refuse,
            _ => check(Create, to),
        }
    }
}

/// For the `exec` functions, which set `errno`.
unsafe fn replace_program(
    asked: Start,
    real: unsafe extern "C" fn(Text, Strings, Strings) -> c_int,
) -> Step<c_int> {
    let arguments = asked.arguments;
    // SAFETY: the caller's.
    let result = unsafe {
        exec::check(asked, |program, environment| {
            real(program, arguments, environment)
        })
    };
    result.map_or(Step::Go(Answer::Refuse), Step::Done)
}

/// For the `exec` functions that find the program from a descriptor. An empty `path` means `dir`
/// itself.
unsafe fn replace_program_at(
    (dir, path, arguments, environment): (c_int, Text, Strings, Strings),
    real: impl FnOnce(Strings) -> c_int,
) -> Step<c_int> {
    let mut full = Buffer::new();
    // SAFETY: the caller's.
    if path.is_null() || join(dir, unsafe { CStr::from_ptr(path) }.to_bytes(), &mut full).is_none()
    {
        return pass_unchecked().into();
    }
    let named = full.as_c_str().as_ptr();
    let asked = by_path(named, arguments, environment);
    // SAFETY: the caller's.
    let result = unsafe {
        exec::check(asked, |program, environment| {
            if program == named {
                real(environment)
            } else {
                execve(program, arguments, environment)
            }
        })
    };
    result.map_or(Step::Go(Answer::Refuse), Step::Done)
}

fn join(dir: c_int, path: &[u8], full: &mut Buffer) -> Option<()> {
    if dir != AT_FDCWD && !path.starts_with(b"/") {
        full.push_descriptor(dir.try_into().ok()?)?;
        if !path.is_empty() {
            full.push(b"/")?;
        }
    }
    full.push(path)
}

/// For the `posix_spawn` functions, which return the error.
unsafe fn spawn(asked: Start, real: impl FnOnce(Text, Strings) -> c_int) -> Step<c_int> {
    // SAFETY: the caller's.
    Step::Done(unsafe { exec::check(asked, real) }.unwrap_or(EROFS))
}

fn prepare_for_concurrency() -> Answer {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.swap(true, Ordering::Relaxed) {
        look_up_all();
    }
    Answer::Pass
}

/// `handler` points to a function, or is 0 or 1 for the default action or none.
fn prepare_for_handler(handler: Any) -> Answer {
    if handler > 1 {
        prepare_for_concurrency();
    }
    Answer::Pass
}

const HERE: c_int = AT_FDCWD;

wrap! { real;
    fn open(path: Text, flags: c_int, mode: c_uint) -> Descriptor = check_open(HERE, path, flags);
    fn open64(path: Text, flags: c_int, mode: c_uint) -> Descriptor = check_open(HERE, path, flags);
    fn __open_2(path: Text, flags: c_int) -> Descriptor = check_open(HERE, path, flags);
    fn __open64_2(path: Text, flags: c_int) -> Descriptor = check_open(HERE, path, flags);
    fn openat(dir: c_int, path: Text, flags: c_int, mode: c_uint) -> Descriptor =
        check_open(dir, path, flags);
    fn openat64(dir: c_int, path: Text, flags: c_int, mode: c_uint) -> Descriptor =
        check_open(dir, path, flags);
    fn __openat_2(dir: c_int, path: Text, flags: c_int) -> Descriptor =
        check_open(dir, path, flags);
    fn __openat64_2(dir: c_int, path: Text, flags: c_int) -> Descriptor =
        check_open(dir, path, flags);
    fn creat(path: Text, mode: Any) -> Descriptor = check(Write, target(HERE, path));
    fn creat64(path: Text, mode: Any) -> Descriptor = check(Write, target(HERE, path));
    fn fopen(path: Text, mode: Text) -> Stream = check_stream(path, mode);
    fn fopen64(path: Text, mode: Text) -> Stream = check_stream(path, mode);
    fn freopen(path: Text, mode: Text, stream: Any) -> Any = check_stream(path, mode);
    fn freopen64(path: Text, mode: Text, stream: Any) -> Any = check_stream(path, mode);
    fn truncate(path: Text, length: Any) -> c_int = check(Write, target(HERE, path));
    fn truncate64(path: Text, length: Any) -> c_int = check(Write, target(HERE, path));

    fn mkstemp(path: Text) -> Descriptor = check(Create, entry(HERE, path));
    fn mkstemp64(path: Text) -> Descriptor = check(Create, entry(HERE, path));
    fn mkstemps(path: Text, suffix: Any) -> Descriptor = check(Create, entry(HERE, path));
    fn mkstemps64(path: Text, suffix: Any) -> Descriptor = check(Create, entry(HERE, path));
    fn mkostemp(path: Text, flags: Any) -> Descriptor = check(Create, entry(HERE, path));
    fn mkostemp64(path: Text, flags: Any) -> Descriptor = check(Create, entry(HERE, path));
    fn mkostemps(path: Text, a: Any, b: Any) -> Descriptor = check(Create, entry(HERE, path));
    fn mkostemps64(path: Text, a: Any, b: Any) -> Descriptor = check(Create, entry(HERE, path));
    fn mkdtemp(path: Text) -> Any = check(MakeDir, entry(HERE, path));
    fn mkdir(path: Text, mode: Any) -> c_int = check(MakeDir, entry(HERE, path));
    fn mkdirat(dir: c_int, path: Text, mode: Any) -> c_int = check(MakeDir, entry(dir, path));
    fn mkfifo(path: Text, mode: Any) -> c_int = check(Create, entry(HERE, path));
    fn mkfifoat(dir: c_int, path: Text, mode: Any) -> c_int = check(Create, entry(dir, path));
    fn mknod(path: Text, mode: Any, device: Any) -> c_int = check(Create, entry(HERE, path));
    fn mknodat(dir: c_int, path: Text, a: Any, b: Any) -> c_int = check(Create, entry(dir, path));
    fn symlink(text: Any, path: Text) -> c_int = check(Create, entry(HERE, path));
    fn symlinkat(text: Any, dir: c_int, path: Text) -> c_int = check(Create, entry(dir, path));
    fn link(from: Text, to: Text) -> c_int = check_link(entry(HERE, from), entry(HERE, to));
    fn linkat(from_dir: c_int, from: Text, dir: c_int, to: Text, flags: c_int) -> c_int = {
        let follows_link = flags & AT_SYMLINK_FOLLOW != 0;
        check_link(Named { follows_link, ..entry(from_dir, from) }, entry(dir, to))
    };

    fn unlink(path: Text) -> c_int = check(Remove, entry(HERE, path));
    fn unlinkat(dir: c_int, path: Text, flags: Any) -> c_int = check(Remove, entry(dir, path));
    fn rmdir(path: Text) -> c_int = check(Remove, entry(HERE, path));
    fn remove(path: Text) -> c_int = check(Remove, entry(HERE, path));
    fn rename(from: Text, to: Text) -> c_int = check_rename(entry(HERE, from), entry(HERE, to));
    fn renameat(from_dir: c_int, from: Text, dir: c_int, to: Text) -> c_int =
        check_rename(entry(from_dir, from), entry(dir, to));
    fn renameat2(from_dir: c_int, from: Text, dir: c_int, to: Text, flags: c_uint) -> c_int = {
        let check = if flags & RENAME_EXCHANGE == 0 { check_rename } else { check_exchange };
        check(entry(from_dir, from), entry(dir, to))
    };

    fn chmod(path: Text, mode: Any) -> c_int = check(Attributes, target(HERE, path));
    fn lchmod(path: Text, mode: Any) -> c_int = check(Attributes, entry(HERE, path));
    fn fchmodat(dir: c_int, path: Text, mode: Any, flags: c_int) -> c_int =
        check(Attributes, by_flags(dir, path, flags));
    fn chown(path: Text, user: Any, group: Any) -> c_int = check(Attributes, target(HERE, path));
    fn lchown(path: Text, user: Any, group: Any) -> c_int = check(Attributes, entry(HERE, path));
    fn fchownat(dir: c_int, path: Text, user: Any, group: Any, flags: c_int) -> c_int =
        check(Attributes, by_flags(dir, path, flags));
    fn utime(path: Text, times: Any) -> c_int = check(Attributes, target(HERE, path));
    fn utimes(path: Text, times: Any) -> c_int = check(Attributes, target(HERE, path));
    fn lutimes(path: Text, times: Any) -> c_int = check(Attributes, entry(HERE, path));
    fn futimesat(dir: c_int, path: Text, times: Any) -> c_int =
        check(Attributes, target(dir, path));
    fn utimensat(dir: c_int, path: Text, times: Any, flags: c_int) -> c_int =
        check(Attributes, by_flags(dir, path, flags));
    fn setxattr(path: Text, name: Any, value: Any, size: Any, flags: Any) -> c_int =
        check(Attributes, target(HERE, path));
    fn lsetxattr(path: Text, name: Any, value: Any, size: Any, flags: Any) -> c_int =
        check(Attributes, entry(HERE, path));
    fn removexattr(path: Text, name: Any) -> c_int = check(Attributes, target(HERE, path));
    fn lremovexattr(path: Text, name: Any) -> c_int = check(Attributes, entry(HERE, path));

    fn execve(program: Text, arguments: Strings, environment: Strings) -> c_int =
        replace_program(by_path(program, arguments, environment), real);
    fn execvpe(program: Text, arguments: Strings, environment: Strings) -> c_int =
        replace_program(by_name(program, arguments, environment), real);
    fn fexecve(file: c_int, argv: Strings, envp: Strings) -> c_int =
        replace_program_at((file, c"".as_ptr(), argv, envp), |envp| real(file, argv, envp));
    fn execveat(dir: c_int, path: Text, argv: Strings, envp: Strings, flags: Any) -> c_int =
        replace_program_at((dir, path, argv, envp), |envp| real(dir, path, argv, envp, flags));
    fn posix_spawn_file_actions_addopen(a: Any, b: Any, path: Text, flags: c_int, c: Any) -> c_int =
        check_later_open(path, flags);
    fn posix_spawn(pid: Any, program: Text, a: Any, b: Any, argv: Strings, envp: Strings) -> c_int =
        spawn(by_path(program, argv, envp), |file, envp| real(pid, file, a, b, argv, envp));
    fn posix_spawnp(pid: Any, program: Text, a: Any, b: Any, argv: Strings, envp: Strings) -> c_int =
        spawn(by_name(program, argv, envp), |file, envp| real(pid, file, a, b, argv, envp));

    fn pthread_create(thread: Any, attributes: Any, start: Any, argument: Any) -> c_int =
        prepare_for_concurrency();
    fn signal(number: c_int, handler: Any) -> Any = prepare_for_handler(handler);
    // The handler is the first field of `action`.
    fn sigaction(number: c_int, action: *const Any, old: Any) -> c_int =
        prepare_for_handler(action.as_ref().copied().unwrap_or(0));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn execv(program: Text, arguments: Strings) -> c_int {
    // SAFETY: the caller's.
    unsafe { execve(program, arguments, environment()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn execvp(program: Text, arguments: Strings) -> c_int {
    // SAFETY: the caller's.
    unsafe { execvpe(program, arguments, environment()) }
}
