"""Ray and S3 clients probe cloud metadata addresses, so these tests need a network with only loopback."""

import socket
import time

import pytest


@pytest.fixture(scope="package", autouse=True)
def only_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("Run these tests with .ci/cluster-tests, which gives them a network of their own.")


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.05)
        return result

    return wait
