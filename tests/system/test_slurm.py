"""Tests `--slurm` on a real single-node cluster in a private network namespace."""

import os
import socket
import subprocess
import time

import pytest
from conftest import HSTAR_BINARY

SLURM_CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={cluster_directory}/munge.sock
StateSaveLocation={cluster_directory}/state
SlurmdSpoolDir={cluster_directory}/spool
SlurmctldPidFile={cluster_directory}/ctld.pid
SlurmdPidFile={cluster_directory}/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=other Nodes=ALL State=UP
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "timed out after 60 seconds"
        time.sleep(0.1)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Starts the cluster, and yields the argument prefix that runs a command in its namespace."""
    assert os.geteuid() == 0, "starting Slurm requires root"
    cluster_directory = tmp_path_factory.mktemp("slurm")
    host = socket.gethostname().split(".")[0]
    (cluster_directory / "slurm.conf").write_text(
        SLURM_CONFIG.format(host=host, cluster_directory=cluster_directory)
    )
    (cluster_directory / "munge.key").write_bytes(os.urandom(128))
    (cluster_directory / "munge.key").chmod(0o600)
    # Slurm resolves no address unless an interface has one besides 127.0.0.1.
    network_setup = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && echo && exec sleep 900"
    processes = [
        subprocess.Popen(["unshare", "-n", "sh", "-c", network_setup], stdout=subprocess.PIPE)
    ]
    try:
        assert processes[0].stdout.readline(), "cannot create a network namespace"
        prefix = ["nsenter", "-t", str(processes[0].pid), "-n", "env"]
        prefix.append(f"SLURM_CONF={cluster_directory}/slurm.conf")
        munge_files = {"socket": "sock", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        munge_options = [
            f"--{option}={cluster_directory}/munge.{name}" for option, name in munge_files.items()
        ]
        processes.append(
            subprocess.Popen([*prefix, "munged", "--foreground", "--force", *munge_options])
        )
        wait_until((cluster_directory / "munge.sock").exists)
        processes += [subprocess.Popen([*prefix, name, "-D"]) for name in ["slurmctld", "slurmd"]]
        wait_until(
            lambda: (
                "idle" in run_slurm_command(prefix, "sinfo", "--noheader", "--format=%t").split()
            )
        )
        yield prefix
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


def run_slurm_command(prefix, *command):
    return subprocess.run([*prefix, *command], capture_output=True, text=True).stdout


def read_results(directory):
    files = [path.relative_to(directory) for path in directory.rglob("*") if path.is_file()]
    return {path: (directory / path).read_bytes() for path in files if path.parts[0] != "shards"}


def test_job_array_matches_single_run_and_only_failed_shard_is_resubmitted(workspace, cluster):
    workspace.run_hstar("run", "experiments/overestimating.toml", "--out", "single")
    output_directory = workspace.path / "it's 100%"
    command = [
        "run",
        "experiments/overestimating.toml",
        "--out",
        output_directory.name,
        "--slurm",
        "3",
    ]
    command.append("--sbatch=--partition=other --comment 'two words'")
    # Shard 2 cannot open its journal.
    (output_directory / ".hstar-work/journal-2-of-3").mkdir(parents=True)
    output = workspace.run_hstar(*command, prefix=cluster, exit_code=2)
    assert "Submitted shard 1-3 of 3" in output and "missing shards (of 3): 2" in output
    assert "cannot write" in (output_directory / "shards/2.log").read_text()
    jobs = run_slurm_command(
        cluster, "squeue", "--noheader", "--states=all", "--array", "--format=%P %k"
    )
    assert jobs.splitlines() == ["other two words"] * 4
    (output_directory / ".hstar-work/journal-2-of-3").rmdir()
    output = workspace.run_hstar(*command, prefix=cluster)
    assert "Submitted shard 2 of 3" in output and "Expectations: 6 of 6 passed." in output
    assert read_results(output_directory) == read_results(workspace.path / "single")
    assert "Submitted" not in workspace.run_hstar(*command, prefix=cluster)
    assert read_results(output_directory) == read_results(workspace.path / "single")


def test_shards_are_merged_after_submitting_process_is_killed(workspace, cluster):
    command = ["grade", "experiments/assignment/assignment.toml", "experiments/assignment/class"]
    workspace.run_hstar(*command, "--out", "single")
    command += ["--out", "sharded", "--slurm", "2"]
    submitter = subprocess.Popen(
        [*cluster, HSTAR_BINARY, *command], cwd=workspace.path, stderr=subprocess.PIPE
    )
    assert b"Submitted" in submitter.stderr.readline()
    submitter.kill()
    submitter.wait()
    output = workspace.run_hstar(*command, prefix=cluster)
    assert "have not ended" in output and "Submitted" not in output
    assert (workspace.path / "sharded/shards/merge.status").read_text() == "0\n"
    assert read_results(workspace.path / "sharded") == read_results(workspace.path / "single")


def test_sbatch_error_is_reported(workspace, cluster):
    command = ["run", "experiments/lecture.toml", "--slurm", "2", "--sbatch", "-p nowhere"]
    assert "invalid partition" in workspace.run_hstar(*command, prefix=cluster, exit_code=2)
