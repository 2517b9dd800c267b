//! Programs that depend on who the user is, or that run commands for others.

use crate::case::Case;

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn tmux_with_one_server_for_everybody() {
    let job = "tmux new-session -d -c \"$PWD\" 'pwd > out; tmux wait-for -S written'\n\
               timeout 60 tmux wait-for written\n";
    Case {
        files: &[("job.sh", job)],
        agent: &["tmux new-session -d -s first", "sh -e job.sh"],
        second_agent: &["sh -e job.sh"],
        person: &["tmux has-session -t first", "sh -e job.sh"],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn ssh_and_git_over_ssh() {
    let server = r#"
        mkdir -m 700 ~/.ssh
        ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519
        cp ~/.ssh/id_ed25519.pub ~/.ssh/authorized_keys
        printf 'Host box\nHostName 127.0.0.1\nPort %s\nStrictHostKeyChecking accept-new\n' $PORT \
            > ~/.ssh/config
        $TOOLS/bin/sshd -f /dev/null -h ~/.ssh/id_ed25519 -E ~/sshd.log -o PidFile=none \
            -o ListenAddress=127.0.0.1:$PORT -o StrictModes=no -o PasswordAuthentication=no
        git init -q --bare ~/backup.git
        git remote add backup box:backup.git"#;
    Case {
        set_up: server,
        agent: &[
            "ssh box id -un > out",
            "git push -u backup HEAD",
            "git fetch backup",
        ],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn sudo_under_make() {
    let makefile = "install:\n\tid -un > out\n\tsudo install -D README.md ~/prefix/doc\n\
                    \tstat -c %U ~/prefix/doc >> out\n";
    Case {
        files: &[("Makefile", makefile)],
        agent: &["make install", "xargs < out | grep -x 'dev root'"],
        outputs: &["out"],
        ..Case::default()
    }
    .check();
}
