"""Each folder of src/ includes just the folders that src/CMakeLists.txt allows it, and those all lie below it."""
import re
import unittest

from tests.support.sandbox import SOURCE

# What is timed stands beside src/. The program reaches it only through its entry points in main.cpp.
BESIDE_SRC = {"kernels": {"util", "results", "process"},
              "variants": {"util", "stats", "measure", "kernels"}}


def declared_layers():
    """Each folder, lowest first, with those that it may use."""
    text = (SOURCE / "src/CMakeLists.txt").read_text()
    calls = re.findall(r"^regress_layer\((.*?)\)", text, re.MULTILINE | re.DOTALL)
    words = (call.partition("LIBRARIES")[0].split() for call in calls)
    return {folder: set(rest) - {"USES"} for folder, *rest in words}


def layer_of(path):
    """The layer that an include's path, or a file's path below src/, belongs to."""
    parts = path.split("/")
    return "/".join(parts[:2]) if parts[0] == "workflows" else parts[0]


def includes_of(folder):
    """Each other layer that the folder's files include, with one file that does."""
    found = {}
    for file in sorted(folder.rglob("*")):
        if file.suffix in (".cpp", ".hpp", ".cu", ".cuh", ".hip") and file.name != "main.cpp":
            for path in re.findall(r'^#include "(.*/.*)"', file.read_text(), re.MULTILINE):
                # The public header stands below all layers.
                if not path.startswith("regress/"):
                    found.setdefault(layer_of(path), str(file.relative_to(SOURCE)))
    return found


class Layers(unittest.TestCase):
    def check(self, layer, folder, allowed):
        included = includes_of(folder)
        included.pop(layer, None)
        with self.subTest(layer):
            self.assertEqual({used: file for used, file in included.items() if used not in allowed}, {}, "not allowed")
            self.assertEqual(allowed - set(included), set(), "allowed, but not used")

    def test_every_folder_is_a_layer(self):
        folders = {layer_of(str(file.relative_to(SOURCE / "src"))) for file in (SOURCE / "src").rglob("*.cpp")}
        self.assertEqual(folders, set(declared_layers()))

    def test_a_layer_uses_only_lower_ones(self):
        lower = set()
        for layer, allowed in declared_layers().items():
            self.assertEqual(allowed - lower, set(), layer)
            lower.add(layer)

    def test_includes(self):
        for layer, allowed in declared_layers().items():
            self.check(layer, SOURCE / "src" / layer, allowed)
        for layer, allowed in BESIDE_SRC.items():
            self.check(layer, SOURCE / layer, allowed)


unittest.main()
