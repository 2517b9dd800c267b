//! Python's tools, and things that Python programs commonly do.

use crate::case::Case;

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn uv_and_pytest() {
    let project = "[project]\nname = 'demo'\nversion = '1'\nrequires-python = '>=3.11'\n\
                   dependencies = ['pytest']\n\
                   [tool.uv]\nenvironments = ['sys_platform == \"linux\"']\n";
    let test = "import os\ndef test_a(tmp_path):\n    open('out', 'w').write(os.getcwd())\n";
    let steps = &[
        "uv sync --locked",
        "uv run pytest",
        ".venv/bin/pytest --last-failed",
    ];
    Case {
        files: &[("pyproject.toml", project), ("test_a.py", test)],
        set_up: r#"
            printf 'no-index = true\nfind-links = ["%s"]\n' "$TOOLS/wheels" >> pyproject.toml
            uv sync"#,
        agent: steps,
        person: steps,
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn pre_commit_with_local_hooks() {
    let config = "repos: [{repo: local, hooks: [\
                  {id: mark, name: mark, language: system, entry: sh -c 'pwd > out'}]}]\n";
    // The unstaged change makes pre-commit put it aside and back.
    let commit =
        "echo a >> README.md && git add README.md && echo b >> src/app.py && git commit -m a";
    Case {
        files: &[(".pre-commit-config.yaml", config)],
        set_up: "pre-commit install",
        agent: &["pre-commit run --all-files", "rm out", commit],
        person: &[commit],
        outputs: &["out", "src/app.py"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn a_temporary_file_is_renamed_into_the_worktree() {
    let script = "import os, tempfile\nfile, path = tempfile.mkstemp()\nos.write(file, b'new')\n\
                  os.link(path, 'linked')\nos.replace(path, 'README.md')\n";
    Case {
        files: &[("save.py", script)],
        agent: &["python3 save.py"],
        outputs: &["README.md", "linked"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn mains_sqlite_database_is_read_in_wal_mode() {
    let script = "import os, sqlite3, sys\n\
                  db = sqlite3.connect(os.path.expanduser('~/repo/app.db'), isolation_level=None)\n\
                  for statement in sys.argv[1:]:\n    print(db.execute(statement).fetchall())\n\
                  db.close()\n";
    let read = "python3 sql.py 'select * from t' > out";
    Case {
        files: &[("sql.py", script)],
        set_up: "echo 'app.db*' >> .gitignore
                 python3 sql.py 'pragma journal_mode = wal' 'create table t as select 42'",
        agent: &[read],
        person: &["python3 sql.py 'insert into t values (43)'", read],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}
