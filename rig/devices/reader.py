"""Runs the pump in a process of its own, so that a busy frame loop cannot delay a time stamp."""

import multiprocessing
import signal
import socket
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import numpy as np

from ...schema.devices import DeviceSettings
from ...schema.errors import OccamlabError, RigError
from ...schema.recording import SAMPLE, Samples
from ..clock import RealClock
from ..interfaces import DeviceHealth
from .pump import Pump

POLL_S = 0.00025
START_S = 60.0

# Each report: bytes of samples, bytes of fault, the three totals; then the samples and the fault.
_HEAD = struct.Struct("<IIQQQ")
_STOPPED = "The process that reads the device has stopped. Quit and run again."


class ReaderDevice:
    """The frame loop's end of the link."""

    def __init__(self, link: socket.socket) -> None:
        self._link = link
        self._received = bytearray()
        self._samples = bytearray()
        self._health = DeviceHealth()
        # A fault that came and went while the frame loop was stalled still shows for one frame.
        self._fault_since_read: str | None = None
        self._fault_before_read: str | None = None

    def read(self) -> Samples:
        self._receive()
        self._fault_before_read, self._fault_since_read = self._fault_since_read, None
        samples, self._samples = self._samples, bytearray()
        return np.frombuffer(samples, SAMPLE)

    def health(self) -> DeviceHealth:
        self._receive()
        if self._fault_before_read and not self._health.fault:
            return replace(self._health, fault=self._fault_before_read)
        return self._health

    def _receive(self) -> None:
        alive = _receive_into(self._received, self._link)
        received, start, totals, fault = self._received, 0, None, None
        while len(received) - start >= _HEAD.size:
            size, fault_size, *counts = _HEAD.unpack_from(received, start)
            middle = start + _HEAD.size + size
            if middle + fault_size > len(received):
                break
            self._samples += received[middle - size : middle]
            start, totals = middle + fault_size, counts
            fault = received[middle:start].decode() or None
            self._fault_since_read = fault or self._fault_since_read
        del received[:start]
        if totals:
            self._health = DeviceHealth(totals[0], totals[1], totals[2], fault)
        if not alive and (self._health.samples or not self._health.fault):
            self._health = replace(self._health, fault=_STOPPED)


@contextmanager
def read_in_child(settings: DeviceSettings) -> Iterator[ReaderDevice]:
    ours, theirs = socket.socketpair()
    child = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(settings, theirs), name="device reader", daemon=True
    )
    with theirs:
        child.start()
    try:
        ours.setblocking(False)
        device, deadline = ReaderDevice(ours), time.monotonic() + START_S
        while not (health := device.health()).samples:
            if health.fault or time.monotonic() > deadline:
                raise RigError(health.fault or _STOPPED)
            time.sleep(0.005)
        yield device
    finally:
        ours.close()
        child.join(timeout=2)
        child.terminate()
        child.join()


def _serve(settings: DeviceSettings, link: socket.socket) -> None:
    """The child. It ends when the link closes, which a killed parent's does too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if link.family == socket.AF_INET:  # as on Windows
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    with link, suppress(ConnectionError):
        try:
            with closing(Pump(settings, RealClock())) as pump:
                _relay(pump, link)
        except OccamlabError as error:
            link.sendall(_report(b"", DeviceHealth(fault=str(error))))


def _relay(pump: Pump, link: socket.socket) -> None:
    samples, reported = pump.open(POLL_S), None
    link.setblocking(False)
    unsent = bytearray()  # grows for as long as the parent is stalled
    while _receive_into(bytearray(), link):
        if (health := pump.health()) != reported:
            unsent += _report(samples, health)
            reported = health
        if unsent:
            with suppress(BlockingIOError):
                del unsent[: link.send(unsent)]
        time.sleep(POLL_S)
        samples = pump.step()


def _report(samples: bytes, health: DeviceHealth) -> bytes:
    fault = (health.fault or "").encode()
    head = _HEAD.pack(len(samples), len(fault), health.samples, health.rejected, health.missed)
    return head + samples + fault


def _receive_into(buffer: bytearray, link: socket.socket) -> bool:
    """Take what has come, and say whether the other end is still there."""
    try:
        while data := link.recv(1 << 16):
            buffer += data
    except BlockingIOError:
        return True
    except ConnectionError:
        pass
    return False
