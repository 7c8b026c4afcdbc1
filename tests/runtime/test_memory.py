import sys

import psutil
import pytest

import limitlaw as ll
from limitlaw.errors import TooLarge
from limitlaw.runtime import memory
from limitlaw.runtime.stop import Stop

MIB = 1 << 20
VERSION_1 = ("4:memory:/job/step", "memory/", "memory.limit_in_bytes", "memory.usage_in_bytes")
VERSION_2 = ("0::/job/step", "", "memory.max", "memory.current")


@pytest.mark.parametrize("limited", ["", "job", "job/step"])
@pytest.mark.parametrize(("version", "prefix"), [(VERSION_1, "total_"), (VERSION_2, "")])
def test_the_limit_of_any_enclosing_cgroup_counts(version, prefix, limited, tmp_path, monkeypatch):
    line, root, limit, usage = version
    (tmp_path / "own").write_text(f"9:cpu,cpuacct:/\n{line}\n")
    for name in ("", "job", "job/step"):
        (folder := tmp_path / root / name).mkdir(exist_ok=True)
        (folder / limit).write_text(f"{200 * MIB}\n" if name == limited else "max\n")
        (folder / usage).write_text(f"{150 * MIB}\n")
        (folder / "memory.stat").write_text(f"anon 1\n{prefix}inactive_file {50 * MIB}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.available_memory() == 80 * MIB
    assert memory.copies_that_fit(30 * MIB, 8) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize(("limit", "usage"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_size_past_ulimit_is_refused_beforehand(limit, usage):
    import resource

    ll.sample("edge-order", 3)
    kind = getattr(resource, limit)
    before = resource.getrlimit(kind)
    taken = getattr(psutil.Process().memory_info(), usage)
    resource.setrlimit(kind, (taken + 600 * MIB, before[1]))
    try:
        with pytest.raises(TooLarge, match=r"needs 1\.\d+ GiB of memory, and 0\.\d+ GiB is free"):
            ll.sample("edge-order", 17_000)
    finally:
        resource.setrlimit(kind, before)


def test_an_allocation_that_fails_all_the_same_is_a_clear_error():
    with pytest.raises(TooLarge, match="ran out of memory"), Stop():
        bytearray(1 << 60)
