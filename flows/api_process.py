"""Prefect's server as a child that ends with its parent, however that ends. It inherits its socket already bound."""

import gc
import os
import socket
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock

_GRACE_SECONDS = 15


def main(descriptor: int, with_ui: bool) -> None:
    orphaned = threading.Event()

    def watch_parent() -> None:
        os.read(0, 1)
        orphaned.set()
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch_parent, daemon=True).start()
    gc.disable()  # importing makes a million objects that all live on
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not with_ui, final=True)
    gc.freeze()
    gc.enable()

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            with FileLock(Path(os.environ["PREFECT_HOME"], "migration.lock")):
                await super().startup(sockets)

        async def on_tick(self, counter: int) -> bool:
            return orphaned.is_set() or await super().on_tick(counter)

    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2, timeout_keep_alive=60)
    Server(config).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "ui")
    os._exit(0)  # its database is closed; taking the modules apart would cost a second
