"""Makes a virtual environment that sees the packages of the Python that runs this, and installs into itself.

usage: python -c THIS FOLDER SIGHT

With the sight "none" it sees only pip, so that all else must be installed.
"""

import importlib.util
import os
import shlex
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path

layer = Path(sys.argv[1])
venv.create(layer, symlinks=True)

# These files are read in the order of their names, so what a build installs as editable comes first.
below = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
if sys.argv[2] == "none":
    below = [str(layer / "lent")]
    Path(below[0]).mkdir()
    if (pip := importlib.util.find_spec("pip")) and pip.origin:
        Path(below[0], "pip").symlink_to(Path(pip.origin).parent)
else:
    # An installer leaves out what it finds there, so the layer is good only while these stay.
    (layer / "relies-on").write_bytes(
        b"\0".join(os.fsencode(info) for folder in below for info in Path(folder).glob("*.*-info")))
(next(layer.glob("lib/*/site-packages")) / "~below.pth").write_text(
    "".join(f"import site; site.addsitedir({folder!a})\n" for folder in below))

# Programs such as pip and pytest name their interpreter, and would leave the layer.
interpreter = os.fsencode(Path(sys.executable).with_name("python"))
for folder in Path(sysconfig.get_path("scripts")), Path(sys.executable).parent, Path(site.getuserbase(), "bin"):
    for script in folder.glob("*"):
        own = layer / "bin" / script.name
        if own.exists() or not script.is_file() or not os.access(script, os.R_OK):
            continue
        with script.open("rb") as file:
            start = file.read(1024)
        if start.startswith(b"#!") and interpreter in start and Path(shutil.which(script.name) or "") == script:
            own.write_text(f'#!/bin/sh\nexec {shlex.join([str(own.with_name("python")), str(script)])} "$@"\n')
            own.chmod(0o755)
