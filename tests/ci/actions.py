"""As much of GitHub's runner as action.yml needs: expressions, conditions, outputs, the path and the cache."""
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml


class Job:
    def __init__(self, action, workspace, variables, context, cache):
        self.action = yaml.safe_load((action / "action.yml").read_text())
        self.workspace, self.cache = workspace, cache
        self.temp = Path(tempfile.mkdtemp(dir=workspace.parent))
        self.variables = variables | {"GITHUB_ACTION_PATH": str(action), "RUNNER_TEMP": str(self.temp)}
        self.variables |= {f"GITHUB_{name}": str(self.temp / name) for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        self.context = {"runner.temp": str(self.temp)} | context
        for name, each in self.action["inputs"].items():
            self.context.setdefault(f"inputs.{name}", self.filled(each["default"]))
        self.failed, self.uploaded, self.log = [], [], ""

    def value_of(self, expression):
        def in_python(token):
            words = {"&&": " and ", "||": " or ", "!cancelled()": "True"}
            text = token[0]
            return text if text[0] == "'" else words.get(text) or repr(self.context.get(text, ""))
        return eval(re.sub(r"'[^']*'|&&|\|\||!cancelled\(\)|[a-z][\w.-]+", in_python, " ".join(expression.split())))

    def filled(self, text):
        return re.sub(r"(?s)\$\{\{(.*?)\}\}", lambda found: str(self.value_of(found[1])), text)

    def run(self):
        for step in self.action["runs"]["steps"]:
            condition = step.get("if", "True")
            outcome = "skipped"
            if self.filled(condition) == "True" and (not self.failed or "cancelled()" in condition):
                outcome = "success" if (self.shell if "run" in step else self.use)(step) else "failure"
            if outcome == "failure":
                self.failed.append(step["name"])
            self.context[f"steps.{step.get('id')}.outcome"] = outcome
        return self

    def shell(self, step):
        files = {name: Path(self.variables[f"GITHUB_{name}"]) for name in ("OUTPUT", "PATH")}
        for file in files.values():
            file.write_text("")
        own = {name: self.filled(each) for name, each in step.get("env", {}).items()}
        ran = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]],
                             cwd=self.workspace / self.filled(step.get("working-directory", ".")),
                             env=self.variables | own, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.log += ran.stdout
        for name, _, value in (line.partition("=") for line in files["OUTPUT"].read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        self.variables["PATH"] = ":".join([*files["PATH"].read_text().splitlines(), self.variables["PATH"]])
        return ran.returncode == 0

    def use(self, step):
        given = {name: self.filled(each) for name, each in step["with"].items()}
        name = step["uses"].partition("@")[0]
        if name == "actions/upload-artifact":
            self.uploaded = sorted(file.name for file in Path(given["path"]).glob("*"))
        elif name == "actions/cache/save":
            shutil.copytree(given["path"], self.cache / given["key"], symlinks=True)
        elif name == "actions/cache/restore" and (self.cache / given["key"]).exists():
            shutil.copytree(self.cache / given["key"], given["path"], symlinks=True)
            self.context[f"steps.{step['id']}.outputs.cache-hit"] = "true"
        return True
