"""Ray, on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil

# Two nodes, of which one is killed when the first shard is in.
TWO_NODES = """
import sys, threading, time
from pathlib import Path
from ray.cluster_utils import Cluster
from simulator.generation import generate

node = {"num_cpus": 1, "node_ip_address": "127.0.0.1"}
cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
doomed = cluster.add_node(**node)

def kill():
    while not list(Path(sys.argv[2]).glob("data/*/*")):
        time.sleep(0.005)
    left = not Path(sys.argv[2], "meta/nico.json").exists()
    cluster.remove_node(doomed, allow_graceful=False)
    print("killed midway" * left, flush=True)

killer = threading.Thread(target=kill, daemon=True)
killer.start()
try:
    generate(sys.argv[1], sys.argv[2], repeats=1, ray=cluster.address)
    killer.join()
finally:
    cluster.shutdown()
"""


def test_a_cluster_that_loses_a_node_gives_the_same_bytes(
    small_scenario, small_corpus, shard_bytes, tmp_path
):
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    command = [sys.executable, "-c", TWO_NODES, small_scenario, tmp_path / "out"]
    assert "killed midway" in subprocess.check_output(
        command, env=environment, text=True, timeout=300
    )
    assert shard_bytes(tmp_path / "out") == shard_bytes(small_corpus.location)


def test_an_address_with_no_cluster_is_refused(nico, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        refused = nico("generate", "--ray", address, "--out", tmp_path / "out", status=1)
    assert f"can't join a Ray cluster at {address}" in refused.stderr
    assert not (tmp_path / "out").exists()


def test_ray_local_stays_on_loopback(cli, small_scenario, small_corpus, shard_bytes, tmp_path):
    options = "--scenario", small_scenario, "--repeats", "1", "--ray", "local", "--out", "out"
    addresses = set()
    with psutil.Popen([*cli, "generate", *options], cwd=tmp_path) as process:
        while process.poll() is None:
            family = {process.pid, *(child.pid for child in process.children(recursive=True))}
            addresses |= {c.laddr.ip for c in psutil.net_connections("tcp") if c.pid in family}
            psutil.wait_procs([process], timeout=0.5)
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert shard_bytes(tmp_path / "out") == shard_bytes(small_corpus.location)
