"""A project, and a server on this machine for its packages."""
import http.server
import json
import subprocess
import threading

from tests.support.sandbox import REGRESS, SandboxTest


class PackagesTest(SandboxTest):
    # A script's first line takes no space.
    HOME_PREFIX = "regress-test-"

    def setUp(self):
        super().setUp()
        self.project = self.home / "project"
        self.project.mkdir()
        self.pages = pages = {}

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                page = pages.get(self.path.split("#")[0])
                self.send_response(pages.get("status", 200 if page else 404))
                self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "application/json")
                self.send_header("Content-Length", str(len(page or b"")))
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(page or b"")

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def shell(self, script, folder=None):
        ran = subprocess.run(["sh", "-ec", script], cwd=folder or self.project, env=self.variables, text=True,
                             capture_output=True)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        return ran.stdout.strip()

    def commit(self, subject, folder=None):
        self.shell(f"git init -q; git add -A; git commit -q --allow-empty -m '{subject}'", folder)

    def regress(self, *words, status=1):
        """Gives the report, or else the error."""
        ran = subprocess.run([REGRESS, *words, "--extract", "took ([0-9]+)", "--format", "json"], cwd=self.project,
                             env=self.variables, text=True, capture_output=True)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return json.loads(ran.stdout) if ran.stdout else ran.stderr

    def culprit(self, *words):
        culprits = self.regress("bisect", "--no-guess", *words)["culprits"]
        self.assertEqual(len(culprits), 1, culprits)
        return culprits[0]

    def assert_step(self, culprit, *steps):
        found = [culprit.get("package", {}), *culprit.get("with_packages", [])]
        self.assertEqual([tuple(each.values()) for each in found], list(steps), culprit)
