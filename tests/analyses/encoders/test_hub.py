"""Baselines from a stand-in for the Hub, which holds one model as a .bin file."""

import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import torch
from safetensors.torch import load_file

from annualbert.storage.files import file_digest
from tests.tiny import tiny_model

COMMIT = "0123456789" * 4
FETCH = """
import json, pathlib, sys, threading
from transformers import modeling_utils
from tests.analyses.inline import Inline, records

converted = []
modeling_utils.auto_conversion = lambda name, **options: converted.append(name)
evaluation = {
    "baselines": [
        "lab/old", {"name": "again", "model": "lab/old", "revision": "main"},
        {"name": "folder", "model": sys.argv[2]},
    ],
    "vocabularies": {"name": "words", "model": "lab/old"},
}
context = Inline(pathlib.Path(sys.argv[1]), evaluation=evaluation)
found = context.finish("annualbert.analyses.evaluation.baselines:fetch_all")
for thread in threading.enumerate():
    if "conversion" in thread.name:
        thread.join()
print(json.dumps([records(found.tables["baselines"]), converted]))
"""


def hub_of(model):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file, body = model / self.path.rpartition("/")[2], b""
            status, headers = 200, {"X-Repo-Commit": COMMIT}
            if "/tree/" in self.path:
                body = b"[]"
            elif self.path.startswith("/api/models/lab/old"):
                body = json.dumps({"id": "lab/old", "sha": COMMIT, "siblings": []}).encode()
            elif file.is_file():
                body, headers["ETag"] = file.read_bytes(), file_digest(file)
            else:
                status, headers["X-Error-Code"] = 404, "EntryNotFound"
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    return ThreadingHTTPServer(("127.0.0.1", 0), Hub)


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("hub")
    model = tiny_model(folder / "model")
    torch.save(load_file(model / "model.safetensors"), model / "pytorch_model.bin")
    (model / "model.safetensors").unlink()
    with hub_of(model) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        env = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(folder / "home"),
            "HF_HUB_CACHE": str(folder / "cache"),
            "HF_HUB_OFFLINE": "0",
            "DISABLE_SAFETENSORS_CONVERSION": "0",
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-c", FETCH, folder, model]
        answer = subprocess.check_output(command, env=env, cwd=pytestconfig.rootpath)
        hub.shutdown()
    rows, converted = json.loads(answer)
    return {row["name"]: row for row in rows}, converted


def test_each_baseline_from_the_hub_has_its_commit(fetched):
    commits = {name: row["commit"] for name, row in fetched[0].items()}
    assert commits == {"lab/old": COMMIT, "again": COMMIT, "words": COMMIT, "folder": None}


def test_fetching_the_same_commit_again_changes_no_task_that_reads_it(fetched):
    assert fetched[0]["again"]["digest"] == fetched[0]["lab/old"]["digest"]


def test_loading_a_bin_file_starts_no_conversion_on_the_hub(fetched):
    rows, converted = fetched
    assert "lab/old" in rows and converted == []
