//! Package managers, task runners and test runners for JavaScript.

use crate::case::Case;

const IGNORE: (&str, &str) = (
    ".gitignore",
    ".claude/worktrees/\nnode_modules\ndist\n.turbo\n.nx\n",
);
const WORKSPACE: (&str, &str) = (
    "package.json",
    r#"{"name": "demo", "packageManager": "npm@10.0.0", "workspaces": ["packages/*"]}"#,
);
const LIBRARY: (&str, &str) = (
    "packages/lib/package.json",
    r#"{"name": "lib", "version": "1.0.0",
        "scripts": {"build": "mkdir -p dist && cp input dist/out"}}"#,
);
const INPUT: (&str, &str) = ("packages/lib/input", "committed\n");
const EDIT_INPUT: &str = "pwd > packages/lib/input";

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn npm_ci_and_a_vite_build() {
    let steps = &["npm ci", "npm run build"];
    Case {
        files: &[
            IGNORE,
            ("package.json", r#"{"scripts": {"build": "vite build"}}"#),
            ("index.html", "<script type=module>alert(1)</script>"),
        ],
        set_up: "add_packages vite",
        agent: steps,
        person: steps,
        outputs: &["dist/index.html"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn pnpm_links_from_the_store_that_main_uses() {
    let steps = &[
        "pnpm install --frozen-lockfile && pnpm -r build",
        "pnpm install --force",
    ];
    Case {
        files: &[
            IGNORE,
            LIBRARY,
            INPUT,
            ("package.json", r#"{"name": "demo"}"#),
            ("pnpm-workspace.yaml", "packages: [packages/*]\n"),
        ],
        set_up: "tar czf colors.tgz -C $TOOLS/js/node_modules picocolors; pnpm add -w ./colors.tgz",
        agent: steps,
        person: steps,
        outputs: &[
            "packages/lib/dist/out",
            "node_modules/picocolors/package.json",
        ],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn turbo_fills_and_uses_its_cache() {
    Case {
        files: &[
            IGNORE,
            WORKSPACE,
            LIBRARY,
            INPUT,
            (
                "turbo.json",
                r#"{"tasks": {"build": {"outputs": ["dist/**"]}}}"#,
            ),
        ],
        set_up: "add_packages turbo",
        agent: &[
            "npm ci",
            EDIT_INPUT,
            "npx turbo run build",
            "rm -r packages/lib/dist && npx turbo run build | grep 'cache hit'",
        ],
        person: &["npx turbo run build"],
        outputs: &["packages/lib/dist/out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn nx_with_its_daemon() {
    let build = "NX_DAEMON=true npx nx build lib";
    let steps = &["npm ci", EDIT_INPUT, build];
    let daemons_run = "test $(pgrep -fc 'worktrees/.*/daemon/server/star[t]') = 2";
    Case {
        files: &[
            IGNORE,
            WORKSPACE,
            LIBRARY,
            INPUT,
            (
                "nx.json",
                r#"{"targetDefaults": {"build": {"cache": true}}}"#,
            ),
        ],
        set_up: "add_packages nx",
        agent: steps,
        second_agent: steps,
        person: &[daemons_run, build],
        outputs: &["packages/lib/dist/out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn vitest_in_a_worktree_with_no_install_of_its_own() {
    Case {
        files: &[
            (
                "package.json",
                r#"{"type": "module", "scripts": {"test": "vitest run"}}"#,
            ),
            (
                "vitest.config.js",
                "export default {test: {globals: true, include: ['*.test.js']}}",
            ),
            (
                "a.test.js",
                "test('a', () => expect(process.cwd()).toMatchFileSnapshot('out'))",
            ),
        ],
        set_up: "add_packages vitest",
        agent: &[
            "npm test",
            "npx vitest run",
            "test ! -e node_modules/vitest",
        ],
        person: &["npm test"],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn bun_installs_runs_and_tests() {
    let steps = &[
        "bun install",
        "bun write.js",
        "bun test",
        "bun run --filter lib build",
    ];
    Case {
        files: &[
            IGNORE,
            WORKSPACE,
            LIBRARY,
            INPUT,
            ("write.js", "await Bun.write('out', process.cwd())"),
            (
                "a.test.js",
                "test('a', () => expect(Bun.file('out').size).toBeGreaterThan(0))",
            ),
        ],
        agent: steps,
        person: steps,
        outputs: &["out", "packages/lib/dist/out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn a_dev_server_is_found_and_stopped_in_later_calls() {
    Case {
        files: &[("package.json", "{}"), ("index.html", "<p>hello</p>")],
        set_up: "add_packages vite",
        agent: &[
            "npm ci",
            "nohup npx vite --host 127.0.0.1 --port $PORT --strictPort > $TMPDIR/log 2>&1 &",
            "curl -fsS --retry 30 --retry-delay 1 --retry-connrefused -o out 127.0.0.1:$PORT",
            "lsof -ti:$PORT",
            "kill $(lsof -ti:$PORT)",
        ],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}
