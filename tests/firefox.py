"""An ordinary Firefox, driven through WebDriver BiDi. Playwright needs a build of its own."""

import json
import shutil
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import websocket

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")


def until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 720}
        self.call("browsingContext.setViewport", context=self.tab, viewport=size)

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        options = {"target": {"context": self.tab}, "awaitPromise": True}
        script = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        reply = self.call("script.evaluate", expression=script, **options)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[source])


@contextmanager
def firefox():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # With no name lookups, Firefox's background services stay off the network.
        (Path(profile) / "user.js").write_text('user_pref("network.dns.disabled", true);')
        command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                file = Path(profile) / "WebDriverBiDiServer.json"
                server = json.loads(until(lambda: file.exists() and file.read_text(), "Firefox"))
                url = f"ws://127.0.0.1:{server['ws_port']}/session"
                with closing(websocket.create_connection(url, 120, suppress_origin=True)) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()
