"""Makes a wheel whose module has a COST. As a program: FOLDER NAME VERSION. It is also a build backend."""
import sys
import zipfile
from pathlib import Path


def make_wheel(folder, name, version, code="COST = 100\n", needs=()):
    stem = f"{name}-{version}"
    info = f"{stem}.dist-info"
    files = {f"{name}.py": code,
             f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
                                 + "".join(f"Requires-Dist: {each}\n" for each in needs),
             f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
             f"{info}/RECORD": ""}
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in files)
    path = Path(folder, f"{stem}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
    return path


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    return make_wheel(wheel_directory, "beta", "0.dev0", Path("beta.py").read_text()).name


if __name__ == "__main__":
    make_wheel(*sys.argv[1:])
