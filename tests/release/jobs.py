"""A small project, and the jobs whose exit codes and JSON fields a release has promised."""
import hashlib
import json
import re
import subprocess

COMMITS = 8
CULPRIT = 5

# Each run prints its commit's cost, so no verdict depends on timing.
MEASURE = "--run 'cat cost' --extract '(\\d+)'"
UNBUILT_BISECT = f"regress bisect --seed 1 --good HEAD~{COMMITS} {MEASURE}"
BISECT = f"regress bisect --seed 1 --good HEAD~{COMMITS} --build true {MEASURE}"
RESULT_FILES = '"$SOURCE"/tests/fixtures/results'

CONFIG = """
[[benchmark]]
name = "cost"
run = "cat cost"
extract = '(\\d+)'
"""

# Each of its benchmarks holds a secret in another way.
SECRETS_CONFIG = """
[[benchmark]]
name = "command"
run = "API_TOKEN=FAKE1234 cat cost"
extract = '(\\d+)'

[[benchmark]]
name = "variable"
run = 'test "$DB_PASS" = "$(echo FAKE)5678" && cat cost'
env = { DB_PASS = "FAKE5678" }
extract = '(\\d+)'
cpus = "all"

[[benchmark]]
name = "parameter"
run = "echo {url} | grep -q :FAKE && cat cost"
params = { url = "db://user:FAKE9012@db.invalid" }
extract = '(\\d+)'
"""

# Its time is a number that depends on where its code lies, by less than the threshold.
LINKED_BUILD = "sed 's/.*/int main(){__builtin_printf(\"%ld\",500000+&000+(long)main%997);}/' cost | cc -xc -"

PROGRAMS = '"$SOURCE"/tests/release/programs'
BUILD_VARIANTS = f'c++ -std=c++17 -I"$SOURCE"/include {PROGRAMS}/variants.cpp -o ../variants'
ALL_METRICS = "--metric wall --metric throughput --metric made"

WAIVER = '[[waive]]\\nname = "cost"\\nreason = "known"\\n'

# They run in this order, each with --format json.
JOBS = {
    "run": f"regress run --runs 2 {MEASURE}",
    "run a variant": "regress run --runs 1 --device cpu --variant cat/tuned --filter 1x1x1 --param cache=hot",
    "unchanged": f"regress compare {MEASURE}",
    "regressed": f"regress compare --rev HEAD~{COMMITS} {MEASURE}",
    "improved": f"regress compare --rev HEAD --rev HEAD~{COMMITS} {MEASURE}",
    "inconclusive": f"regress compare --max-runs 4 {MEASURE}",
    "inconclusive and strict": f"regress compare --strict --max-runs 4 {MEASURE}",
    "failed": "regress compare --run true --run false",
    "bad usage": "regress compare --run true --threshold soon",
    "result files": f"regress compare {RESULT_FILES}/gbench.json {RESULT_FILES}/gbench.json",
    "record": f"regress record old --runs 5 --rev HEAD~{COMMITS} {MEASURE}",
    "record out of budget": f"regress record none --max-runs 1 {MEASURE}",
    "baseline run again": "regress compare --baseline old",
    "baseline stored": "regress compare --baseline old --stored",
    "baseline list": "regress baseline list",
    "baseline show": "regress baseline show old",
    "baseline delete": "regress baseline delete old",
    "bisect out of budget": f"{BISECT} --max-runs 12",
    "bisect": BISECT,
    "bisect values": "regress bisect --over 1 --over 01 --over 2 --run 'echo {value}' --extract '(\\d+)'",
    "bisect switches": "regress bisect --switch 0 --switch 5 --run 'expr 1 + $(echo 0 {switches} | tr -d \" \")' "
                       "--extract '(\\d+)'",
    "gate passed": "regress ci -c gate.toml --against HEAD~1",
    "gate failed": f"regress ci -c gate.toml --against HEAD~{COMMITS}",
    "gate with a bisect": f"regress ci -c gate.toml --against HEAD~{COMMITS} --bisect",
    "gate waived": f"(cat gate.toml; printf '{WAIVER}') > waived.toml; "
                   f"regress ci -c waived.toml --against HEAD~{COMMITS}",
    "three sides": f"regress compare --rev HEAD~{COMMITS} --rev HEAD~ --rev HEAD --no-history {MEASURE}",
    "over layouts": f"regress compare --rev HEAD~{COMMITS} --no-history --build \"$BUILD\" --run ./a.out "
                    "--extract '(\\d+)'",
    "a live suite": f"regress compare --run 'echo BenchmarkA 1 $(cat cost) ns/op' --read go --rev HEAD~{COMMITS} "
                    "--no-history",
    "size": f"regress compare --rev HEAD~{COMMITS} --metric size:cost --no-history",
    "failures": f"regress compare --rev HEAD~{COMMITS} --run 'grep -q 100 cost' --metric failures --no-history",
    "other output": "regress compare --run 'echo a' --run 'echo b' --same-output --max-runs 6",
    "hunks": f"{BISECT} --hunks",
    "the header": f"{BUILD_VARIANTS} && regress list --program ../variants",
    "the header's variants": f"regress run --runs 1 --program ../variants --variant sum --set sign=minus {ALL_METRICS}",
    "the header's check": "regress run --runs 1 --program ../variants --variant fill --variant idle",
    "the module": f"regress list --program 'python3 {PROGRAMS}/variants.py'",
    "the module's variants": f"regress run --runs 1 --program 'python3 {PROGRAMS}/variants.py' --variant sum "
                             f"--set sign=minus {ALL_METRICS}",
    "the module's check": f"regress run --runs 1 --program 'python3 {PROGRAMS}/variants.py' --variant fill "
                          "--variant idle",
    "history": "regress history",
    "history with a change": "seq 20 | awk '{ print \"c\" $1 \",\" ($1 > 10 ? 200 : 100) + $1 % 3 }' > times.csv; "
                             "regress history times.csv",
    "list": "regress list",
    "env": "regress env",
    "cache show": "regress cache show",
    "cache clear": "regress cache clear",
}

# What is in these differs from machine to machine.
OPEN_OBJECTS = ("machine.facts", "gpus", "devices[].models", "devices[].reason", "advice", "notes", "differences")

FLAG = re.compile(r"^ +(?:-\w,)? *(--[\w-]+(?: [A-Z][\w=,]*)?)", re.MULTILINE)


class Project:
    def __init__(self, home, variables):
        self.folder = home / "project"
        self.variables = variables
        self.folder.mkdir()
        (self.folder / "gate.toml").write_text(CONFIG)
        self.shell("git init -q && git add gate.toml")
        for number in range(COMMITS + 1):
            (self.folder / "cost").write_text("150\n" if number >= CULPRIT else "100\n")
            (self.folder / "number").write_text(str(number))
            self.shell(f"git add cost number && git commit -qm 'Change {number}'")

    def run(self, line):
        # With fixed dates, the commits have the same ids every time.
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
        return subprocess.run(line, shell=True, cwd=self.folder, env=self.variables | dates | {"BUILD": LINKED_BUILD},
                              capture_output=True, text=True)

    def shell(self, line):
        ran = self.run(line)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def json(self, line):
        ran = self.run(line + " --format json")
        assert ran.stdout, ran.stderr
        return json.loads(ran.stdout)


def journal_key_of_release(project):
    """The name under which 93b896a and 30ecefa keep the journal of UNBUILT_BISECT in the cache."""
    machine = project.json("regress env")["machine"]
    ends = project.shell(f"git rev-parse HEAD~{COMMITS} HEAD").split()
    parts = ["0", "0", str(project.folder), machine["cpu"], machine["architecture"], "0", r"(\d+)", "", "0 1 ", *ends,
             "cat cost", "1", "cat cost", "", "value", "lower"]
    text = b"".join(b"%d:%b" % (len(part.encode()), part.encode()) for part in parts)
    return hashlib.sha1(b"blob %d\0%b" % (len(text), text)).hexdigest()[:20]


def fields_of(value, path=""):
    """Each leaf as "results[].a.median: number"."""
    if path.endswith(OPEN_OBJECTS):
        return {path}
    if isinstance(value, dict):
        return set().union(*(fields_of(item, f"{path}.{key}".lstrip(".")) for key, item in value.items()))
    if isinstance(value, list):
        return set().union(*(fields_of(item, path + "[]") for item in value))
    return {f"{path}: " + {bool: "boolean", str: "text", type(None): "null"}.get(type(value), "number")}


def outcomes(project):
    found = {}
    for name, line in JOBS.items():
        ran = project.run(line + " --format json")
        result = json.loads(ran.stdout or "{}")
        found[name] = {"exit": ran.returncode, "verdict": result.get("verdict"), "fields": sorted(fields_of(result))}
    return found


def flags(project):
    """For each command, its options as "--rev REV"."""
    found = {}
    for section in project.shell("regress manual --format markdown").split("\n## regress ")[1:]:
        command = section.split()[0]
        declared = project.shell(f"regress {command} --help")
        found[command] = sorted(set(FLAG.findall(declared)))
    return found


def config_keys(project):
    """For each table of regress.toml, the schema of each key's value."""
    schema = json.loads(project.shell("regress init --schema"))
    tables = {"top": schema} | {name: each for name, each in schema["definitions"].items() if "properties" in each}
    return {name: {key: json.dumps({word: each for word, each in value.items() if word != "description"})
                   for key, value in table["properties"].items()} for name, table in tables.items()}
