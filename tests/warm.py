"""A Python that has already imported groundmt and the large libraries, and forks for each command.

Most of a tiny job's time goes into imports, and the tests run hundreds of jobs. Under this Python,
`sys.executable` is its own client, so the jobs of a workflow start here too.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import runpy
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path

LIBRARIES = """
    duckdb langcodes matplotlib.backends.backend_agg matplotlib.figure numba pandas pyarrow.compute
    pyarrow.parquet pydantic sacrebleu sacremoses scipy.stats sklearn.linear_model sklearn.metrics
    snakemake.cli spacy torch._dynamo torchvision transformers.models.bert.modeling_bert
    transformers.models.resnet.modeling_resnet transformers.models.auto.tokenization_auto
"""
PROJECT = Path(__file__).parents[1]
OWN_ENTRIES = {
    str(PROJECT / "workflow/Snakefile"),
    str(PROJECT / "src/groundmt/pipeline/bridge/launch.py"),
}
CLIENT = """#!{python} -IS
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    sys.exit(int(server.recv(16) or 255))
"""


@cache
def python():
    """The path of a program that takes `-m MODULE` or a script, as Python does."""
    folder = tempfile.TemporaryDirectory(prefix="warm")
    atexit.register(folder.cleanup)
    client, address = Path(folder.name, "python"), f"{folder.name}/socket"
    client.write_text(CLIENT.format(python=sys.executable, address=address))
    client.chmod(0o700)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([sys.executable, "-P", __file__, address], **pipes)
    atexit.register(server.communicate)
    assert server.stdout.readline() == b"ready\n"
    return client


class Command(socketserver.StreamRequestHandler):
    def handle(self):
        for stream, descriptor in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(descriptor, stream)
        (sys.executable, *arguments), folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        if OWN_ENTRIES.isdisjoint(arguments):  # It may run a changed copy of the source.
            forget_groundmt()
        status = run([argument for argument in arguments if argument not in ("-I", "-P")])
        sys.stdout.flush()
        self.wfile.write(b"%d" % status)


def import_groundmt():
    for module in pkgutil.walk_packages([PROJECT / "src/groundmt"], "groundmt."):
        with suppress(ModuleNotFoundError):  # detectron2 has an environment of its own.
            importlib.import_module(module.name)


def forget_groundmt():
    for name in [name for name in sys.modules if name.partition(".")[0] == "groundmt"]:
        del sys.modules[name]


def run(arguments):
    try:
        is_module = arguments[0] == "-m"
        sys.argv = arguments[is_module:]
        (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit as end:
        if not isinstance(end.code, str):
            return end.code or 0
        print(end.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    else:
        return 0
    return 1


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    request_queue_size = 64


if __name__ == "__main__":
    for library in LIBRARIES.split():
        importlib.import_module(library)
    import_groundmt()
    sys.modules["numba"].njit(lambda: 0)()
    gc.freeze()
    listener = Server(sys.argv[1], Command)
    tests = os.dup(0)
    threading.Thread(target=lambda: (os.read(tests, 1), os._exit(0)), daemon=True).start()
    print("ready", flush=True)
    listener.serve_forever()
