"""Connects to a Ray cluster that the user has started."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from scrubin.errors import Unavailable

_PATIENCE = 10  # Seconds.


def _reached(address: str) -> IPv4Address | IPv6Address:
    """Ray itself would try a dead address for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port) or parts.netloc != address:
            raise ValueError
        with socket.create_connection((parts.hostname, parts.port), _PATIENCE) as connection:
            return ip_address(connection.getpeername()[0])
    except ValueError as error:
        raise Unavailable(f"--ray {address}: give the head's HOST:PORT, as `ray start` prints it, or auto") from error
    except OSError as error:
        raise Unavailable(f"no Ray cluster answers at {address}: {error.strerror or error}") from error


@contextmanager
def connected(address: str) -> Iterator[None]:
    """`address` is the head's `HOST:PORT`, or `auto` for the cluster that this machine belongs to."""
    if not find_spec("ray"):
        raise Unavailable("--ray needs Ray: install scrubin with its `ray` extra, on every node")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address != "auto" and _reached(address).is_loopback:
        # Despite its name, this is how Ray is told on any system not to swap loopback for the outward address.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    if ray.is_initialized():
        current = ray.get_runtime_context().gcs_address
        if address != "auto" and address.rpartition(":")[2] != current.rpartition(":")[2]:  # A host has many names.
            raise Unavailable(f"this program is already connected to the Ray cluster at {current}; name that, or auto")
        yield
        return
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise Unavailable(f"cannot join the Ray cluster at {address}: {error.__cause__ or error}") from error
    try:
        yield
    finally:
        ray.shutdown()
