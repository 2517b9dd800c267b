//! Compilers and build servers.

use crate::case::Case;

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn cargo_with_one_sccache_server_for_everybody() {
    // Each checkout has other source, so that the server compiles and writes there.
    let edit = r#"printf 'pub const PLACE: &str = "%s";' "$PWD" > src/lib.rs"#;
    let steps = &[edit, "cargo run > out"];
    Case {
        files: &[
            ("Cargo.toml", "[package]\nname = 'demo'\nedition = '2021'\n"),
            (
                ".cargo/config.toml",
                "[build]\nrustc-wrapper = 'sccache'\nincremental = false\n",
            ),
            (
                "src/main.rs",
                r#"fn main() { println!("{}", demo::PLACE) }"#,
            ),
        ],
        agent: steps,
        second_agent: steps,
        person: &[
            edit,
            "cargo run > out",
            "sccache --show-stats | grep -E '^Cache misses +3$'",
        ],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn gradle_with_one_daemon_for_everybody() {
    let build = "gradle --offline --daemon jar";
    let run = "$JAVA_HOME/bin/java -cp build/libs/demo.jar App > out";
    let source = r#"class App { public static void main(String[] a) { System.out.print("ok"); } }"#;
    Case {
        files: &[
            ("settings.gradle", "rootProject.name = 'demo'"),
            ("build.gradle", "plugins { id 'java' }"),
            ("src/main/java/App.java", source),
        ],
        agent: &[build, "pgrep -f 'GradleDaemo[n]' > ~/daemon"],
        second_agent: &[build],
        person: &[build, run, "pgrep -f 'GradleDaemo[n]' | diff ~/daemon -"],
        outputs: &["build/tmp/jar/MANIFEST.MF"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn go_builds_tests_and_runs() {
    let source =
        r#"package main; import "os"; func main() { os.WriteFile("out", []byte("ok"), 0o644) }"#;
    let test = r#"package main; import "testing"
        func TestRun(t *testing.T) { t.Chdir(t.TempDir()); main() }"#;
    let steps = &[
        "go build -o app . && ./app && rm out",
        "go test -vet=off ./...",
        "go run .",
    ];
    Case {
        files: &[
            ("go.mod", "module demo\ngo 1.24\n"),
            ("main.go", source),
            ("main_test.go", test),
        ],
        set_up: "go telemetry off; mkdir -p ~/.cache; cp -r $TOOLS/go-cache ~/.cache/go-build",
        agent: steps,
        person: &["go run ."],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn a_program_built_with_asan_runs_and_finds_its_bug() {
    let source = "#include <stdio.h>\nint main(int count, char **arguments) {\n\
                  char text[2] = {0}; text[count] = 0;\n\
                  return fputs(\"ok\", fopen(\"out\", \"w\")) < 0; }\n";
    Case {
        files: &[("app.c", source)],
        agent: &[
            "gcc -fsanitize=address -o app app.c",
            "./app",
            "ASAN_OPTIONS=detect_leaks=0 ./app",
            "./app overflow 2>&1 | grep stack-buffer-overflow",
        ],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}
