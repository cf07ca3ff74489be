"""Fetches llama.cpp and the model into a cache folder, once, and serves the model on loopback."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

PUBLISHER = "HuggingFaceTB"
MODELS = ("SmolLM2-1.7B-Instruct", "SmolLM2-360M-Instruct")
CONVERTER_NEEDS = ("gguf", "huggingface_hub", "ml_dtypes", "safetensors")
CONTEXT_TOKENS = 8192


def run(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}")


def program(cache, name):
    """One on PATH comes first: conda-forge's build uses no AVX, and is many times slower."""
    if not (path := Path(shutil.which(name) or cache / "llama" / "bin" / name)).exists():
        run("micromamba", "create", "-qy", "-p", cache / "llama", "-c", "conda-forge", "llama.cpp=*=cpu*")
    return path


def weights(cache, model):
    quantised = cache / f"{model}.gguf"
    if not quantised.exists():
        print(f"Fetching and converting {model}, once.", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            tools, whole, small = (Path(scratch, name) for name in ("tools", "f16.gguf", "q8.gguf"))
            python = tools / "bin" / "python"
            run("uv", "venv", "-q", "--python", sys.executable, tools)
            run("uv", "pip", "install", "-q", "--python", python, *CONVERTER_NEEDS)
            run(python, Path(__file__).with_name("convert.py"), f"{PUBLISHER}/{model}", scratch, whole)
            run(program(cache, "llama-quantize"), whole, small, "q8_0", "1")
            small.rename(quantised)
    return quantised


@contextmanager
def served(cache, model, threads):
    """Yields the server's address."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = {"model": weights(cache, model), "alias": model, "host": "127.0.0.1", "port": port}
    options |= {"ctx-size": CONTEXT_TOKENS, "parallel": 1, "threads": threads}
    words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    with (
        (cache / "server.log").open("wb") as log,
        subprocess.Popen([program(cache, "llama-server"), *words], stdout=log, stderr=log) as server,
    ):
        try:
            url = f"http://127.0.0.1:{port}"
            while not is_ready(url):
                if server.poll() is not None:
                    sys.exit(f"llama-server did not start. Its log is {log.name}.")
                time.sleep(0.2)
            yield url
        finally:
            server.terminate()


def is_ready(url):
    try:
        build_opener(ProxyHandler({})).open(f"{url}/health", timeout=5).close()
    except OSError:  # not listening yet, or still loading
        return False
    return True
