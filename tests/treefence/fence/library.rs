//! The library's manners inside other programs.

use crate::support::session::Session;
use crate::support::system;
use crate::support::write;

/// Compiles the C `source` into the session's temporary folder.
fn compile(session: &Session, options: &str, source: &str) {
    let headers = "dlfcn errno fcntl pthread signal stdio stdlib sys/stat sys/time sys/wait unistd";
    let headers = headers
        .split(' ')
        .map(|name| format!("#include <{name}.h>\n"));
    let source = format!(
        "#define _GNU_SOURCE\n{}{source}",
        headers.collect::<String>()
    );
    write(session.sandbox.tmp.join("source.c"), source);
    session.sandbox.sh(
        &session.sandbox.tmp,
        &format!("cc source.c -pthread {options}"),
    );
}

#[test]
fn it_is_safe_in_handlers_threads_and_after_fork_and_keeps_errno() {
    let session = Session::new();
    let source = r#"
        static char *closed;
        static volatile sig_atomic_t children;
        static void try_both(void) {
            errno = 1234;
            int own = open("own", O_WRONLY | O_CREAT, 0600);
            if (own < 0 || errno != 1234) _exit(2);
            close(own);
            if (open(closed, O_WRONLY | O_CREAT, 0600) != -1 || errno != EROFS) _exit(3);
        }
        static void on_timer(int number) { int saved = errno; try_both(); errno = saved; }
        static void on_child(int number) { children++; }
        static void *churn(void *unused) {
            for (int round = 0; round < 10; round++) {
                for (int i = 0; i < 1000; i++) free(malloc(i));
                dlclose(dlopen("libm.so.6", RTLD_NOW));
                try_both();
            }
            return 0;
        }
        int main(int count, char **words) {
            closed = words[1];
            clearenv();
            signal(SIGCHLD, on_child);
            try_both();
            if (children || wait(0) != -1) return 4;
            signal(SIGALRM, on_timer);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 100}}, 0);
            pthread_t threads[3];
            for (int i = 0; i < 3; i++) pthread_create(threads + i, 0, churn, 0);
            for (int i = 0, status; i < 5; i++) {
                pid_t child = fork();
                if (!child) { try_both(); _exit(0); }
                if (waitpid(child, &status, 0) != child || status) return 5;
            }
            for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
            if (freopen(closed, "w", stdin) || creat(closed, 0600) != -1) return 6;
        }"#;
    compile(&session, "-o program -ldl", source);
    let ran = session.unread("$TMPDIR/program ~/repo/x\n").ran;
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
}

#[test]
fn the_users_own_preload_stays() {
    let session = Session::new();
    let source = r#"
        int mkdir(const char *path, mode_t mode) {
            puts("theirs");
            return ((int (*)(const char *, mode_t))dlsym(RTLD_NEXT, "mkdir"))(path, mode);
        }"#;
    compile(&session, "-shared -fPIC -o own.so", source);
    let command = session.hidden("mkdir own; ! mkdir ~/repo/x\n");
    session.announce(&session.worktree, &command, serde_json::json!({}));
    let mut shell = session.shell_for(&session.worktree, &command);
    let output = shell
        .env("LD_PRELOAD", session.sandbox.tmp.join("own.so"))
        .output()
        .unwrap();
    assert!(
        output.status.success() && output.stdout == b"theirs\ntheirs\n",
        "{output:?}"
    );
}

#[test]
fn sanitized_and_32_bit_programs_run_without_noise() {
    let session = Session::new();
    for options in ["-fsanitize=address", "-fsanitize=thread", "-m32"] {
        if system::lacks_compiler_option(options) {
            continue;
        }
        compile(
            &session,
            &format!("-o program {options}"),
            r#"int main(void) { return fclose(fopen("own", "w")); }"#,
        );
        // ThreadSanitizer needs addresses that are not random.
        let ran = session
            .unread("ASAN_OPTIONS=detect_leaks=0 setarch -R $TMPDIR/program\n")
            .ran;
        assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{options}");
    }
}
