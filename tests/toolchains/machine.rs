//! A sandbox with an ordinary user, `dev`, who may use sudo.
//!
//! The user and the sudo rule exist only in a private mount namespace. A private process namespace
//! ends every server with the test, also when the test is killed. There is no user namespace, so
//! file owners and setuid programs behave as on a real machine.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use crate::support::{Ran, Sandbox, TREEFENCE, client, run};

/// The first process of the namespaces. It lives until its input is closed.
const INIT: &str = r#"
    mkdir bin etc rust
    touch bin/claude bin/treefence
    cp /etc/passwd /etc/group etc
    echo "dev:*:54321:54321::$HOME:/bin/bash" >> etc/passwd
    echo 'dev:x:54321:' >> etc/group
    printf 'root:*:::::::\ndev:*:::::::\n' > etc/shadow
    printf 'Defaults !fqdn, use_pty\ndev ALL=(ALL) NOPASSWD: ALL\n' > etc/sudoers
    chown -R 54321:54321 .
    chown -R 0:0 etc
    chmod 440 etc/sudoers
    for file in etc/*; do mount --bind "$file" "/$file"; done

    # These may be in root's home, which the user cannot enter.
    mount --bind "$1" bin/claude
    mount --bind "$2" bin/treefence
    mount --bind "$3" rust
    echo ready
    cat > /dev/null
    exit
"#;

/// Keeps every tool off the network.
const OFFLINE: [(&str, &str); 9] = [
    ("CARGO_NET_OFFLINE", "true"),
    ("DO_NOT_TRACK", "1"),
    ("GOPROXY", "off"),
    ("GOTOOLCHAIN", "local"),
    ("TURBO_NO_UPDATE_NOTIFIER", "1"),
    ("UV_OFFLINE", "1"),
    ("npm_config_audit", "false"),
    ("npm_config_offline", "true"),
    ("npm_config_update_notifier", "false"),
];

pub struct Machine {
    pub sandbox: Sandbox,
    init: Child,
    tools: PathBuf,
    /// A free port on loopback for the case's server: `$PORT`.
    port: String,
}

impl Machine {
    pub fn start(sandbox: Sandbox) -> Self {
        let tools = env::var_os("TREEFENCE_TOOLCHAINS")
            .expect("TREEFENCE_TOOLCHAINS names the folder that .ci/install-toolchains filled");
        let rust = run(Command::new("rustc").args(["--print", "sysroot"]), "").ok();
        let mut init = sandbox
            .command("unshare", &sandbox.root)
            .args(["--mount", "--pid", "--fork", "--mount-proc"])
            .args(["bash", "-ec", INIT, "init"])
            .args([&client::binary(), TREEFENCE, &rust])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        let mut output = BufReader::new(init.stdout.take().unwrap());
        output.read_line(&mut line).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let machine = Self {
            sandbox,
            init,
            tools: fs::canonicalize(tools).unwrap(),
            port: listener.local_addr().unwrap().port().to_string(),
        };
        assert_eq!(line, "ready\n", "only root can set up the user");
        machine
    }

    /// `program`, as the user, in the main checkout.
    pub fn command(&self, program: &str) -> Command {
        let Sandbox { root, main, .. } = &self.sandbox;
        let path = format!(
            "{root}/bin:{root}/rust/bin:{}/bin:/usr/local/bin:/usr/bin:/bin",
            self.tools.display(),
            root = root.display(),
        );
        let mut command = self.sandbox.command("nsenter", root);
        command
            .arg(format!("--mount=/proc/{}/ns/mnt", self.init.id()))
            .arg(format!(
                "--pid=/proc/{}/ns/pid_for_children",
                self.init.id()
            ))
            .args(["setpriv", "--reuid=dev", "--regid=dev", "--init-groups"])
            .args(["env", "-C"])
            .arg(main)
            .arg(program);
        command
            .envs(OFFLINE)
            .env("PATH", path)
            .env("USER", "dev")
            .env("TOOLS", &self.tools)
            .env("PORT", &self.port)
            .env("CGO_ENABLED", "0")
            .env("JAVA_HOME", self.tools.join("conda/lib/jvm"))
            .env("SCCACHE_SERVER_PORT", &self.port)
            .env("TMUX_TMPDIR", &self.sandbox.tmp);
        command
    }

    /// Runs `script` as the person would: in the main checkout, outside the client.
    pub fn shell(&self, script: &str) -> Ran {
        run(self.command("bash").args(["-ec", script]), "")
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // `wait` closes the input first.
        _ = self.init.wait();
    }
}
