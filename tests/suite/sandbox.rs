//! Tests each sandbox restriction with harmless operations on files, sockets and a process that the test creates.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::harness::{CommandOutput, TestWorkspace, wait_until};
use crate::python_heuristics::create_heuristic_workspace;

const CHECK_COMMAND: &str = "check inconsistent.toml --heuristic h.py:h";

/// Returns the body of a heuristic that returns 0 if all `statements` are denied, and otherwise raises an error.
fn build_denial_heuristic(statements: &[String]) -> String {
    format!(
        "import socket, subprocess, signal, fcntl, resource\nfor statement in {statements:?}:
    try: exec(statement)
    except (OSError, KeyError): continue
    raise RuntimeError('allowed: ' + statement)\nreturn 0"
    )
}

fn assert_denied(statements: &[String], run_command: impl Fn(&TestWorkspace) -> CommandOutput) {
    run_command(&create_heuristic_workspace(&build_denial_heuristic(statements)))
        .assert_exit_code(0);
    run_command(&create_heuristic_workspace(&build_denial_heuristic(&[
        "open('own.txt', 'w').write('x')".to_owned(),
    ])))
    .assert_exit_code(1)
    .assert_output_contains(&["allowed"]);
}

/// Asserts that `run_command` denies access to the network, other processes and environment variables.
fn assert_process_is_isolated(run_command: impl Fn(&TestWorkspace) -> CommandOutput) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp_socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut other_process = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let pid = other_process.id();
    let tcp_port = listener.local_addr().unwrap().port();
    let udp_port = udp_socket.local_addr().unwrap().port();
    let statements = [
        format!("socket.create_connection(('127.0.0.1', {tcp_port}), 1)"),
        format!(
            "socket.socket(socket.AF_INET, socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))"
        ),
        "socket.socket(socket.AF_UNIX)".to_owned(),
        format!("os.kill({pid}, 0)"),
        format!("open('/proc/{pid}/environ').read()"),
        format!("resource.prlimit({pid}, resource.RLIMIT_CORE)"),
        format!("fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})"),
        "os.fork() or os._exit(0)".to_owned(),
        "subprocess.run([sys.executable, '-V'])".to_owned(),
        "os.memfd_create('x')".to_owned(),
        "os.environ['HSTAR_TEST_TOKEN']".to_owned(),
    ];
    assert_denied(&statements, run_command);
    listener.set_nonblocking(true).unwrap();
    udp_socket.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err() && udp_socket.recv(&mut [0]).is_err());
    assert!(other_process.try_wait().unwrap().is_none());
    other_process.wait().unwrap();
}

fn run_with_test_token(workspace: &TestWorkspace) -> CommandOutput {
    workspace.build_command(CHECK_COMMAND).env("HSTAR_TEST_TOKEN", "x").output().unwrap().into()
}

#[test]
fn network_processes_and_environment_are_denied() {
    assert_process_is_isolated(run_with_test_token);
}

#[test]
fn unrelated_files_are_denied() {
    let other_workspace = TestWorkspace::new();
    let secret_path = other_workspace.write_file("secret.txt", "42").resolve_path("secret.txt");
    let directory = other_workspace.resolve_path("");
    let file_operations = [
        "open(P).read()",
        "open(P, 'a')",
        "os.truncate(P, 0)",
        "os.open(P, os.O_TRUNC)",
        "os.open(P, os.O_ACCMODE | os.O_TRUNC)",
        "os.chmod(P, 0o777)",
        "os.utime(P)",
        "os.remove(P)",
        "os.link(P, 'x')",
    ];
    let mut statements: Vec<String> = file_operations
        .map(|statement| format!("P = '{}'; {statement}", secret_path.display()))
        .into();
    statements.extend(
        ["os.listdir(P)", "open(P + 'new', 'w')"]
            .map(|statement| format!("P = '{}'; {statement}", directory.display())),
    );
    // Also denied: an unreferenced file in the same directory, a hidden file, and a symlink to another directory.
    statements.extend(
        ["open('roma' + 'nia.csv')", "open('.token.txt')", "open('link.txt')"].map(String::from),
    );
    assert_denied(&statements, |workspace| {
        std::os::unix::fs::symlink(
            &secret_path,
            workspace.write_file(".token.txt", "x").resolve_path("link.txt"),
        )
        .unwrap();
        let output = run_with_test_token(workspace);
        assert!(!workspace.resolve_path("own.txt").exists());
        output
    });
    assert_eq!(other_workspace.read_file("secret.txt"), "42");
    create_heuristic_workspace(&format!(
        "return int(open('{}').read()) - 42",
        secret_path.display()
    ))
    .run_hstar(&format!("{CHECK_COMMAND} --allow-read {}", secret_path.display()))
    .assert_exit_code(0);
}

#[test]
fn answer_key_is_denied_even_if_source_references_it() {
    let workspace = create_heuristic_workspace("return len(open('reference/spec.csv').read())");
    let spec = "maps = ['trap.txt']\nheuristics = ['h.py:h']\n";
    workspace.write_file("spec.toml", spec).run_hstar("key spec.toml").assert_exit_code(0);
    workspace.run_experiment(spec).assert_output_contains(&["FileNotFoundError"]);
    workspace
        .run_experiment(&format!("{spec}python.allow_read = ['.']"))
        .assert_exit_code(2)
        .assert_output_contains(&["may read"]);
}

#[test]
fn memory_disk_and_threads_are_limited() {
    let cases = [
        ("return len(bytearray(900 << 20))", 3, "more than 600 MB"),
        ("open('big', 'wb').write(bytes(40 << 20))", 3, "File too large"),
        (
            "for n in range(20): open(f'part{n}', 'wb').truncate(30 << 20)\ntime.sleep(3)",
            3,
            "wrote too much",
        ),
        (
            "import threading\nthreading.stack_size(1 << 18)\nfor _ in range(99): threading.Thread(target=time.sleep, args=[3]).start()\ntime.sleep(3)",
            3,
            "too many threads",
        ),
    ];
    for (body, exit_code, message) in cases {
        create_heuristic_workspace(body)
            .run_hstar(&format!("{CHECK_COMMAND} --python-memory 600"))
            .assert_exit_code(exit_code)
            .assert_output_contains(&[message]);
    }
}

#[test]
fn child_process_ends_with_hstar() {
    let workspace =
        create_heuristic_workspace("open('pid', 'w').write(str(os.getpid()))\ntime.sleep(60)");
    let temporary_directory = tempfile::tempdir().unwrap();
    let read_pid = || {
        let file = glob::glob(&format!("{}/*/work/pid", temporary_directory.path().display()))
            .unwrap()
            .next()?
            .ok()?;
        std::fs::read_to_string(file).ok()?.parse::<u32>().ok()
    };
    let has_exited = |pid: u32| {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .map_or(true, |stat| stat.contains(") Z"))
    };
    for should_kill in [false, true] {
        let mut hstar = workspace
            .build_command(&format!("{CHECK_COMMAND} --call-seconds 2"))
            .env("TMPDIR", temporary_directory.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let python_pid = wait_until(read_pid);
        if should_kill {
            hstar.kill().unwrap();
        }
        hstar.wait().unwrap();
        wait_until(|| has_exited(python_pid).then_some(()));
        assert!(should_kill || temporary_directory.path().read_dir().unwrap().next().is_none());
    }
}

/// Runs `test_body` on a thread where `landlock_create_ruleset` fails with `ENOSYS`, also in child processes.
fn run_without_landlock(test_body: impl FnOnce() + Send) {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let syscall_rules = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
    let filter = SeccompFilter::new(
        syscall_rules,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::ENOSYS as u32),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&filter).unwrap();
            test_body();
        });
    });
}

#[test]
fn missing_landlock_warns_and_root_switches_user() {
    run_without_landlock(|| {
        let workspace = create_heuristic_workspace("assert os.getuid() != 0\nreturn 0");
        run_with_test_token(&workspace)
            .assert_exit_code(0)
            .assert_output_contains(&["no Landlock"]);
        // Only root can switch to another UID. Other users get only the warning that is asserted above.
        if rustix::process::geteuid().is_root() {
            assert_process_is_isolated(run_with_test_token);
            let spec = "maps = ['trap.txt']\nheuristics = ['h.py:h']\nreference = 'key.csv'";
            workspace.write_file("spec.toml", spec).run_hstar("key spec.toml").assert_exit_code(0);
            let set_mode = |name: &str, mode| {
                std::fs::set_permissions(
                    workspace.resolve_path(name),
                    std::fs::Permissions::from_mode(mode),
                )
                .unwrap();
            };
            set_mode("", 0o755);
            set_mode("key.csv", 0o644);
            workspace
                .run_experiment(spec)
                .assert_exit_code(2)
                .assert_output_contains(&["chmod o-r"]);
            set_mode("key.csv", 0o640);
            workspace.write_file(
                "h.py",
                format!(
                    "def h(state, goal):\n    open('{}')",
                    workspace.resolve_path("key.csv").display()
                ),
            );
            workspace.run_experiment(spec).assert_output_contains(&["PermissionError"]);
        }
    });
}
