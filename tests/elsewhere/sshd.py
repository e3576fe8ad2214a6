"""A real sshd in network and mount namespaces of its own, joined to ours by a pair of virtual cables."""
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

ADDRESS = "192.0.2.2"
PASSWORD = "only for this test"
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"

# These also end every process with us, and keep the cables off the machine's own network.
APART = ["setpriv", "--pdeathsig", "KILL", "unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


def go_apart(words: list[str]) -> bool:
    """Becomes `words` in new namespaces, unless we are there already. False if that cannot be done."""
    os.environ["PATH"] = SEARCH_PATH
    if os.environ.get("REGRESS_TEST_APART"):
        return True
    if os.geteuid() != 0 or not all(map(shutil.which, ["sshd", "ssh", "ip", "openssl", "setpriv", "unshare"])):
        return False
    if subprocess.run([*APART, "ip", "link", "add", "type", "veth"], capture_output=True).returncode != 0:
        return False
    # A shell as the first process collects the orphans.
    os.execvpe(APART[0], [*APART, "sh", "-c", '"$@"; exit', "sh", sys.executable, "-B", *words],
               {**os.environ, "REGRESS_TEST_APART": "1"})


class Sshd:
    """Its root user has `home`, and sees nothing in `hidden`. `ssh` is the command that logs in with a key."""

    def __init__(self, folder: Path, home: Path, hidden: list[Path], settings: str = ""):
        def run(*words: str | Path) -> str:
            return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout

        folder.mkdir()
        for key in ("host", "user"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        (folder / "shadow").write_text(f"root:{run('openssl', 'passwd', '-6', PASSWORD).strip()}:1::::::\n")
        (folder / "banner").write_text("Authorised users only.\n")
        (folder / "config").write_text(
            f"ListenAddress {ADDRESS}\nHostKey /run/keys/host\nAuthorizedKeysFile /run/keys/user.pub\nPidFile none\n"
            f"StrictModes no\nUsePAM no\nPermitRootLogin yes\nBanner /run/keys/banner\nLogLevel ERROR\n{settings}\n")
        (folder / "known").write_text(f"{ADDRESS} {(folder / 'host.pub').read_text()}")
        self.cable = f"to{time.monotonic_ns() % 10**9}"
        script = f"""mount -t tmpfs none /run; mkdir /run/sshd /run/keys /run/home; cp "$1"/* /run/keys
            mount --bind "$2" /run/home; mount --bind /run/keys/shadow /etc/shadow; shift 2
            for gone; do [ ! -d "$gone" ] || mount -t tmpfs none "$gone"; done
            mount --bind /run/home /root; hostname far-box
            ip link add far type veth peer name {self.cable} netns {os.getpid()}
            ip address add {ADDRESS}/24 dev far; ip link set far up; ip link set lo up; echo; read -r _
            exec "$(command -v sshd)" -D -e -f /run/keys/config"""
        self.process = subprocess.Popen(["unshare", "--net", "--mount", "--uts", "sh", "-ec", script, "sh", folder,
                                         home, *hidden], cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout and self.process.stdout.readline()
        run("ip", "address", "add", "192.0.2.1/24", "dev", self.cable)
        self.set_cable("up")
        assert self.process.stdin
        self.process.stdin.write(b"\n")
        self.process.stdin.close()
        known = f'UserKnownHostsFile="{folder / "known"}"'
        self.without_key = shlex.join(["ssh", "-F", "none", "-o", known, "-l", "root"])
        self.ssh = f"{self.without_key} -i {shlex.quote(str(folder / 'user'))}"
        while subprocess.run(f"{self.ssh} {ADDRESS} true", shell=True, capture_output=True).returncode != 0:
            assert self.process.poll() is None
            time.sleep(0.05)

    def set_cable(self, state: str) -> None:
        subprocess.run(["ip", "link", "set", self.cable, state], check=True)

    def close(self) -> None:
        subprocess.run(["ip", "link", "delete", self.cable], check=True)
        self.process.kill()
        self.process.wait()
        assert self.process.stdout
        self.process.stdout.close()
