import pytest

from benchmarks.local_cluster import local_cluster
from tests.cluster.workers import Cluster


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    with (
        local_cluster() as started,
        distributed.Client(started.address, set_as_default=False) as client,
    ):
        yield Cluster(started, client, tmp_path_factory.getbasetemp())


@pytest.fixture
def cluster(running):
    for _ in range(2 - sum(worker.poll() is None for worker in running.workers)):
        running.add_worker()
    running.settle()
    return running
