//! The library's manners inside other programs.

use std::thread;

use crate::support::session::Session;
use crate::support::{system, write};

/// Compiles the C `source` into the session's temporary folder.
fn compile(session: &Session, options: &str, source: &str) {
    let headers = "dlfcn errno fcntl linux/filter linux/seccomp pthread signal spawn stdio stdlib \
        string sys/prctl sys/resource sys/stat sys/syscall sys/time sys/wait unistd";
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

/// Compiles a program whose `main` has these statements.
fn compile_main(session: &Session, options: &str, body: &str) {
    let source = format!("int main(int count, char **words) {{ {body} }}");
    compile(session, options, &source);
}

#[test]
fn less_common_calls_are_stopped_too() {
    let session = Session::new();
    let sandbox = &session.sandbox;
    sandbox.sh(
        &sandbox.main,
        "mkdir ~/spare; git worktree add -q ~/trees/beside",
    );
    for (body, arguments) in [
        (
            "return futimesat(AT_FDCWD, words[1], 0);",
            "~/repo/README.md",
        ),
        (
            "return renameat2(AT_FDCWD, words[1], AT_FDCWD, words[2], RENAME_EXCHANGE);",
            "~/spare ~/trees",
        ),
        (
            "posix_spawn_file_actions_t actions;
             posix_spawn_file_actions_init(&actions);
             return posix_spawn_file_actions_addopen(&actions, 1, words[1], O_WRONLY | O_TRUNC, 0)
                 || posix_spawnp(0, \"true\", &actions, 0, words, environ);",
            "~/repo/README.md",
        ),
        // A program that sets its title writes over its first environment.
        (
            "for (char **pair = environ; *pair; pair++) memset(*pair, 0, strlen(*pair));
             return unlink(words[1]);",
            "~/repo/README.md",
        ),
    ] {
        compile_main(&session, "-o program", body);
        session.passes("rm -rf a b; mkdir c; touch a c/d; mv c b; $TMPDIR/program $PWD/a b");
        session.is_stopped(&format!("$TMPDIR/program {arguments}"));
    }
}

/// Asserts that the person hears of the file that `command` deletes in the main checkout.
#[track_caller]
fn is_reported(session: &Session, command: &str) {
    write(session.sandbox.main.join("src/spare"), "");
    let called = session.unread(&format!("{command} ~/repo/src/spare\n"));
    assert!(
        called.ran.code == 0 && called.for_person.contains("src"),
        "{command}: {called:?}"
    );
}

#[test]
fn a_change_that_cannot_be_checked_brings_the_check_afterwards() {
    for obstacle in [
        "setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}); while (dup(0) >= 0);",
        "struct sock_filter without_statx[] = {
             BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
             BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_statx, 0, 1),
             BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
             BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
         };
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, without_statx});",
    ] {
        let session = Session::new();
        let body = format!("{obstacle} return unlink(words[1]);");
        compile_main(&session, "-o program", &body);
        is_reported(&session, "$TMPDIR/program");
    }
}

#[test]
fn a_static_program_is_noticed_as_an_interpreter_and_behind_a_descriptor() {
    if system::lacks_compiler_option("-static") {
        return;
    }
    for start in [
        "execv(words[2], words + 2);",
        "fexecve(open(words[1], O_RDONLY), words + 2, environ);",
        "int (*at)(int, char *, char **, char **, int) = dlsym(RTLD_DEFAULT, \"execveat\");
         at(open(getenv(\"TMPDIR\"), O_RDONLY), \"static\", words + 2, environ, 0);
         if (errno == ENOSYS) execv(words[1], words + 2);",
    ] {
        let session = Session::new();
        compile_main(
            &session,
            "-static -o static",
            "return unlink(words[count - 1]);",
        );
        compile_main(&session, "-o program -ldl", &format!("{start} return 1;"));
        let script = "echo \"#! $PWD/static -x\" > tool; chmod +x tool";
        session.sandbox.sh(&session.sandbox.tmp, script);
        is_reported(&session, "$TMPDIR/program $TMPDIR/static $TMPDIR/tool");
    }
}

#[test]
fn a_free_folder_that_becomes_a_worktree_is_protected_from_a_running_program() {
    let session = Session::new();
    let body = r#"
        mkdir(words[1], 0700);
        rmdir(words[1]);
        mkdir("started", 0700);
        while (access("added", F_OK)) usleep(10000);
        sleep(1);
        return mkdir(words[1], 0700);"#;
    compile_main(&session, "-o program", body);
    let (sandbox, worktree) = (&session.sandbox, &session.worktree);
    let add = "until [ -e started ]; do sleep 0.01; done; git worktree add -q ~/late; touch added";
    thread::scope(|scope| {
        scope.spawn(|| sandbox.sh(worktree, add));
        session.is_stopped("mkdir ~/late; $TMPDIR/program ~/late/x");
    });
}
