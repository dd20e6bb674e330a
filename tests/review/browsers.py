"""Real mouse and key events in Chromium, through Playwright, and in Firefox, through its Marionette protocol."""

import contextlib
import json
import os
import socket
import subprocess
import time
from pathlib import Path

PATIENCE = 120
WEBDRIVER_KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "Space": " "}


def eventually(result):
    deadline = time.monotonic() + PATIENCE
    while not (value := result()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Chromium:
    """`problems` are script errors, blocked content, dialogs and further requests."""

    def __init__(self, page):
        self.page, self.problems, self._warned = page, [], False
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", self.problems.append)
        page.on("console", self.problems.append)
        page.on("dialog", self._answer)
        page.on("request", lambda request: request.url.endswith(".html") or self.problems.append(request))

    @classmethod
    @contextlib.contextmanager
    def start(cls, program, folder):
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
            yield cls(playwright.chromium.launch(executable_path=program, args=flags).new_page(offline=True))

    def _answer(self, dialog):
        self._warned = dialog.type == "beforeunload"
        self.problems += [] if self._warned else [dialog]
        dialog.accept()

    def visit(self, uri):
        self.page.goto(uri)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def js(self, expression):
        return self.page.evaluate(expression)

    def click_at(self, point, times=1):
        self.page.mouse.click(*point, click_count=times)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def download(self, action, name):
        with self.page.expect_download() as download:
            action()
        assert download.value.suggested_filename == name
        download.value.save_as(name)

    def upload(self, selector, path):
        self.page.set_input_files(selector, path)

    def reload_warns(self):
        self._warned = False
        self.page.reload()
        return self._warned


class Firefox:
    def __init__(self, stream, folder):
        self._stream, self._folder, self.problems = stream, folder, []
        self._receive()
        self.send("NewSession")

    @classmethod
    @contextlib.contextmanager
    def start(cls, program, folder):
        settings = {
            "marionette.port": 0,
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "browser.download.folderList": 2,
            "browser.download.dir": str(folder),
            "browser.download.alwaysOpenPanel": False,
        }
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
        (folder / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", folder]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=os.environ | {"HOME": str(folder)}, **quiet) as process:
            try:
                port = folder / "MarionetteActivePort"
                address = "127.0.0.1", int(eventually(lambda: port.exists() and port.read_text()))
                with socket.create_connection(address, PATIENCE) as link, link.makefile("rwb") as stream:
                    yield cls(stream, folder)
            finally:
                process.terminate()

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)) not in (b":", b""):
            length += digit
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result and result.get("value")

    def visit(self, uri):
        self.send("Navigate", url=uri)

    def resize(self, width, height):
        frame = self.js("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self.send("SetWindowRect", width=width + frame[0], height=height + frame[1])

    def js(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def _point(self, *steps):
        actions = [
            {"type": step, "button": 0}
            if isinstance(step, str)
            else {"type": "pointerMove", "x": round(step[0]), "y": round(step[1])}
            for step in steps
        ]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])
        self.send("ReleaseActions")  # Or the next click would count as a second one.

    def click_at(self, point, times=1):
        self._point(point, *["pointerDown", "pointerUp"] * times)

    def drag(self, start, end):
        self._point(start, "pointerDown", ((start[0] + end[0]) / 2, end[1]), end, "pointerUp")

    def press(self, *keys):
        actions = [
            {"type": t, "value": WEBDRIVER_KEYS.get(key, key)} for key in keys for t in ("keyDown", "keyUp")
        ]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def download(self, action, name):
        action()
        saved = self._folder / name
        eventually(lambda: saved.exists() and saved.stat().st_size and not any(self._folder.glob("*.part")))
        Path(name).write_bytes(saved.read_bytes())
        saved.unlink()

    def upload(self, selector, path):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementSendKeys", id=element, text=str(Path(path).resolve()))

    def reload_warns(self):
        """Marionette answers the question itself, so the page is asked whether it would put it."""
        warns = self.js("!window.dispatchEvent(new Event('beforeunload', {cancelable: true}))")
        self.send("Refresh")
        return warns
