"""A TCP relay between the browser and a gateway, which fails as networks do."""

import contextlib
import socket
import threading

from processes import free_port


class Wire:
    def __init__(self, target):
        host, port = target.rsplit(":", 1)
        self._target = (host, int(port))
        self._listener = socket.create_server(("127.0.0.1", free_port()))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._change = threading.Condition()
        self._ends = set()
        self._websockets = set()
        self._is_cut = False
        self._holds = lambda end: False
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def stall(self):
        """Holds every byte, and closes nothing."""
        self._hold(lambda end: True)

    def stall_sessions(self):
        """Holds the bytes of the WebSockets that are open now, as a router that has forgotten them does."""
        stuck = set(self._websockets)
        self._hold(lambda end: end in stuck)

    def cut(self):
        """Breaks every connection, and each new one."""
        with self._change:
            self._is_cut = True
            for end in self._ends:
                hang_up(end)
        self._hold(lambda end: False)

    def mend(self):
        self._is_cut = False
        self._hold(lambda end: False)

    def _hold(self, rule):
        with self._change:
            self._holds = rule
            self._change.notify_all()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, near):
        with near, socket.create_connection(self._target) as far:
            with self._change:
                if self._is_cut:
                    return
                self._ends |= {near, far}
            back = threading.Thread(target=self._pump, args=(far, near), daemon=True)
            back.start()
            self._pump(near, far)
            back.join()
            with self._change:
                self._ends -= {near, far}

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                with self._change:
                    if data.startswith(b"GET /v1/realtime"):
                        self._websockets |= {source, sink}
                    self._change.wait_for(lambda: not self._holds(source))
                sink.sendall(data)
        hang_up(source)
        hang_up(sink)


def hang_up(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
