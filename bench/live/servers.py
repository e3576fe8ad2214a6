"""How often a real server's luck or age is taken for a change.

usage: servers.py REGRESS python|node [GATES] [BISECTS]

Each gate is of a commit to the README. Each bisect has 16 commits, of which one doubles the server's work.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

from subject import output, print_table

SERVERS = {
    "python": ("/usr/bin/python3 -S server {port}", """import http.server, sys
words = [str(n) for n in range(@WORK@)]
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = str(len({word[::-1]: word for word in set(words)})).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""),
    "node": ("node server {port}", """const words = Array.from({length: @WORK@}, (_, n) => `w${n}`);
require('http').createServer((request, response) => {
  response.end(String(new Map(words.map(word => [word + word, word])).size));
}).listen(process.argv[2], '127.0.0.1');
"""),
}
CLIENT = r"""exec 3<>/dev/tcp/127.0.0.1/$1; printf 'GET / HTTP/1.0\r\n\r\n' >&3; while read -r -u 3; do :; done"""
WORK = 10_000


def commit(project: Path, subject: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        (project / name).write_text(text)
    output(["git", "add", "."], project)
    output(["git", "-c", "user.name=b", "-c", "user.email=b@example.invalid", "commit", "-qm", subject], project)


def main() -> None:
    regress, kind = Path(sys.argv[1]).resolve(), sys.argv[2]
    gates, bisects = (int(word) for word in [*sys.argv[3:], *["100", "20"][len(sys.argv) - 3:]])
    command, source = SERVERS[kind]
    config = f"[[benchmark]]\nname = 'api'\nserver = '{command}'\nrun = 'bash client {{port}}'\n"
    changes = right = wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", XDG_DATA_HOME=f"{folder}/data")
        for trial in range(gates + bisects):
            project = Path(folder, str(trial))
            project.mkdir()
            output(["git", "init", "-qb", "main"], project)
            commit(project, "start",
                   {"server": source.replace("@WORK@", str(WORK)), "client": CLIENT, "regress.toml": config})
            output(["git", "checkout", "-qb", "work"], project)
            slow = random.Random(trial).randrange(16) if trial >= gates else None
            for step in range(1 if slow is None else 16):
                slower = {"server": source.replace("@WORK@", str(2 * WORK))} if step == slow else {}
                commit(project, "slow" if slower else "words", {"README": str(step), **slower})
            job = ["ci", "--max-runs", "44"] if slow is None else ["bisect", "--good", "main", "--max-runs", "400"]
            report = json.loads(output([regress, *job, "--format", "json"], project, allowed=(0, 1, 4)))
            if slow is None:
                changes += report["results"][0]["verdict"] in ("regressed", "improved")
            else:
                blamed = [culprit["subject"] for culprit in report["culprits"]]
                right += blamed == ["slow"]
                wrong += "words" in blamed
    print_table(["server", "harmless gates that saw a change", "bisects that were right", "that blamed another commit"],
                [[kind, f"{changes} of {gates}", f"{right} of {bisects}", str(wrong)]])


if __name__ == "__main__":
    main()
