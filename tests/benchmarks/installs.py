"""Show that every way of installing works, with every extra, and that all play the same games.

    python -m tests.benchmarks.installs [WORD ...]

Each install is made from the last commit, in a fresh environment, and used outside the checkout by
`installed.py`. With words, only the installs that have one in their name are tried. It needs git, a
C compiler, a package index and a POSIX system.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import venv
import zipfile
from pathlib import Path

import attrs

ROOT = Path(__file__).resolve().parents[2]
USES = Path(__file__).with_name("installed.py")
#: With its cache, pip would hand the install that has no compiler a wheel built by another.
PIP_FLAGS = "--no-cache-dir --no-compile --quiet --disable-pip-version-check".split()


@attrs.frozen
class Install:
    name: str
    url: str
    extras: tuple[str, ...] = ()
    has_compiler: bool = True


def output_of(*command, folder, **settings):
    """The caller's own settings for Python and rulelang are left out."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "RULELANG"))}
    return subprocess.check_output(
        command, cwd=folder, env=kept | settings, stdin=subprocess.DEVNULL, text=True
    )


def faults_of_archives(wheel, sdist, clone):
    tracked = output_of("git", "ls-files", "rulelang", "games", "grammar", folder=clone).split()
    sources = {name for name in tracked if name.endswith((".c", ".h"))}
    needed = {name for name in tracked if not name.startswith("grammar/vscode/")}
    with tarfile.open(sdist) as archive:
        in_sdist = {name.partition("/")[2] for name in archive.getnames()}
    with zipfile.ZipFile(wheel) as archive:
        in_wheel = {name for name in archive.namelist() if not name.endswith(".so")}
    in_wheel = {name for name in in_wheel if ".dist-info/" not in name}
    wanted = {
        f"rulelang/{name.removeprefix('rulelang/')}".replace(
            "rulelang/testing/plugin/", "pytest_rulelang/"
        )
        for name in needed - sources
    }
    yield from (f"the sdist lacks {name}" for name in sorted(needed - in_sdist))
    yield from (f"the wheel lacks {name}" for name in sorted(wanted - in_wheel))
    yield from (f"the wheel should not hold {name}" for name in sorted(in_wheel - wanted))


def tried(install):
    """The back ends that ran the games, and a digest of what they gave."""
    with tempfile.TemporaryDirectory() as folder:
        venv.create(Path(folder, "venv"), symlinks=True)
        python = Path(folder, "venv", "bin", "python")
        pip = [sys.executable, "-m", "pip", "--python", python, "install", *PIP_FLAGS]
        requirement = f"rulelang[{','.join(install.extras)}] @ {install.url}"
        compiler = {} if install.has_compiler else {"CC": "false"}
        output_of(*pip, requirement, folder=folder, **compiler)
        printed = output_of(python, "-I", USES, *install.extras, folder=folder)
        return printed.splitlines()[-1].split()


def installs(wheel, sdist, clone):
    settings = tomllib.loads((clone / "pyproject.toml").read_text(encoding="utf-8"))
    extras = tuple(settings["project"]["optional-dependencies"])
    yield Install("wheel", wheel.as_uri())
    yield Install("sdist", sdist.as_uri())
    # The adapters have code of their own for each back end.
    yield Install("sdist, no compiler", sdist.as_uri(), ("pettingzoo",), has_compiler=False)
    # One at a time, so that no extra can lean on what another brings.
    yield from (Install(f"wheel[{extra}]", wheel.as_uri(), (extra,)) for extra in extras)
    # Older pips refuse `name[extra] @ URL` if the URL has no host.
    url = clone.as_uri().replace("file://", "git+file://localhost", 1)
    yield Install("git, every extra", url, extras)


def main(words):
    digests = set()
    with tempfile.TemporaryDirectory() as name:
        scratch, clone = Path(name), Path(name, "clone")
        output_of("git", "clone", "--quiet", ROOT, clone, folder=scratch)
        output_of(sys.executable, "-m", "build", "--outdir", "dist", clone, folder=scratch)
        [wheel], [sdist] = scratch.glob("dist/*.whl"), scratch.glob("dist/*.tar.gz")
        faults = list(faults_of_archives(wheel, sdist, clone))
        for install in installs(wheel, sdist, clone):
            if words and not any(word in install.name for word in words):
                continue
            try:
                backends, digest = tried(install)
            except subprocess.CalledProcessError:
                faults.append(f"{install.name} failed")
                continue
            print(f"{install.name:20} {backends:8} {digest}", flush=True)
            digests.add(digest)
            if backends != ("native" if install.has_compiler else "python"):
                faults.append(f"{install.name} ran on the wrong back end")
    if len(digests) != 1:
        faults.append(f"the installs gave {len(digests)} different results")
    if faults:
        sys.exit("\n".join(faults))
    print("Every install works, and all play the same games.")


if __name__ == "__main__":
    main(sys.argv[1:])
