"""Enough of a Language Server Protocol client to drive clangd, for its benchmark and its tests."""
import json
import subprocess
from pathlib import Path
from typing import Any, Callable, Mapping, Optional

Json = Any
CAPABILITIES = {"textDocument": {
    "publishDiagnostics": {"relatedInformation": True},
    "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}}


class Client:
    def __init__(self, program: str, environment: Mapping[str, str], folder: Optional[Path] = None) -> None:
        self.server = subprocess.Popen([program, "--background-index=false"], env=environment, cwd=folder,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.count = 0
        self.request("initialize", {"capabilities": CAPABILITIES})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_awaited: Callable[[Json], object]) -> Json:
        assert self.server.stdout
        while True:
            header = self.server.stdout.readline()
            assert header, "the server has ended"
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(int(header.split()[1])))
            if is_awaited(message):
                return message

    def request(self, method: str, params: Json = None) -> Json:
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params})
        return self.receive(lambda message: message.get("id") == self.count and "method" not in message)["result"]

    def diagnostics(self) -> Json:
        return self.receive(lambda message: message.get("method") == "textDocument/publishDiagnostics"
                            and message["params"].get("version") == self.count)["params"]["diagnostics"]

    def open(self, path: Path, text: str, language: str = "opencl") -> Json:
        """Gives the file's diagnostics, as `change` does."""
        self.count += 1
        document = {"uri": path.as_uri(), "languageId": language, "version": self.count, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        return self.diagnostics()

    def change(self, path: Path, text: str, **extensions: Json) -> Json:
        self.count += 1
        self.send({"method": "textDocument/didChange", "params": {
            "textDocument": {"uri": path.as_uri(), "version": self.count}, "contentChanges": [{"text": text}],
            **extensions}})
        return self.diagnostics()

    def close(self) -> int:
        self.request("shutdown")
        self.send({"method": "exit"})
        self.server.communicate(timeout=60)
        return self.server.returncode
