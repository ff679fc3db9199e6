"""Headless Chromium over its DevTools pipe, and headless Firefox over Marionette, with the same few verbs."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from tests.support.tools import program

_PATIENCE = 120  # seconds; it only ends a test that would hang


def wait_for(condition):
    deadline = time.monotonic() + _PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the browser did not get there"
        time.sleep(0.05)
    return outcome


class Chromium:
    def __init__(self, profile):
        options = ["--headless", "--disable-gpu", "--no-first-run", "--disable-quic", "--disable-sync"]
        options += ["--disable-background-networking", "--disable-component-update"]
        if os.geteuid() == 0:  # it does not start as root otherwise
            options.append("--no-sandbox")
        command = [program("chromium"), *options, f"--user-data-dir={profile}", "--remote-debugging-pipe"]
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1 </dev/null', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._pending, self._session, self.events = b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1280, 900)

    def _receive(self):
        while b"\0" not in self._pending:
            chunk = os.read(self._process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has exited"
            self._pending += chunk
        message, _, self._pending = self._pending.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self._process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        while "id" not in (message := self._receive()):
            pass
        return message["result"]

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, path, fragment=""):
        self._navigate("Page.navigate", url=Path(path).resolve().as_uri() + fragment)

    def back(self):
        history = self.call("Page.getNavigationHistory")
        self._navigate("Page.navigateToHistoryEntry", entryId=history["entries"][history["currentIndex"] - 1]["id"])

    def _navigate(self, method, **params):
        self.events.clear()
        self.call(method, **params)
        while not self.seen("Page.frameStoppedLoading", "Page.navigatedWithinDocument"):
            self._receive()
        wait_for(lambda: self.evaluate("document.readyState") == "complete")

    def shift_tab(self):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key="Tab", windowsVirtualKeyCode=9, modifiers=8)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def seen(self, *methods):
        return [event for event in self.events if event.get("method") in methods]

    def evaluate(self, expression):
        outcome = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in outcome, outcome
        return outcome["result"].get("value")

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self):
        self._process.terminate()
        self._process.communicate()


class Firefox:
    _SHIFT, _TAB = "\ue008", "\ue004"  # WebDriver's codes

    def __init__(self, profile):
        # Any free port, which Firefox then writes to a file; and no look-up of its makers' hosts.
        preferences = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        command = [shutil.which("firefox-esr") or program("firefox"), "--headless", "--marionette", "--no-remote"]
        self._process = subprocess.Popen(
            [*command, "--profile", profile], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        file = profile / "MarionetteActivePort"
        port = int(wait_for(lambda: file.exists() and file.read_text()))
        self._stream = socket.create_connection(("127.0.0.1", port), _PATIENCE).makefile("rwb")
        self._receive()  # its greeting
        self.call("NewSession")
        self.call("SetWindowRect", width=1280, height=900)

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            assert byte, "Firefox has exited"
            length += byte
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **params):
        message = json.dumps([0, 1, f"WebDriver:{command}", params]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def open(self, path, fragment=""):
        self.call("Navigate", url=Path(path).resolve().as_uri() + fragment)

    def back(self):
        self.call("Back")

    def shift_tab(self):
        down = [{"type": "keyDown", "value": key} for key in (self._SHIFT, self._TAB)]
        up = [{"type": "keyUp", "value": key} for key in (self._TAB, self._SHIFT)]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": down + up}])

    def type(self, text):
        (element,) = self.call("GetActiveElement")["value"].values()
        self.call("ElementSendKeys", id=element, text=text)

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return ({expression})", args=[])["value"]

    def close(self):
        self._stream.close()
        self._process.terminate()
        self._process.wait()
