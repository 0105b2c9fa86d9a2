"""Show that a built wheel and a git+file:// install, each in a fresh environment, play alike.

    python -m tests.benchmarks.installs

Both are made from the last commit, and run outside the checkout. It needs git and a package index.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = "simulate monopoly_deal --players 3 --games 50 --seed 1 --json".split()
#: Each of these needs files that a wrong package list would leave out.
OTHERS = ["list", "check kuhn_poker", "rulebook hashtag_deal --html", "play hearts --seats random"]


def output_of(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    words = list(map(str, command))
    return subprocess.check_output(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL)


def result_of(requirement, folder):
    venv.create(folder / "venv", with_pip=True)
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    output_of(scripts / "pip", "install", "--quiet", requirement, folder=folder)
    for other in OTHERS:
        output_of(scripts / "rulelang", *other.split(), folder=folder)
    return output_of(scripts / "rulelang", *COMMAND, folder=folder)


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        output_of("git", "clone", "--quiet", ROOT, "clone", folder=scratch)
        output_of(sys.executable, "-m", "build", "--outdir", "dist", "clone", folder=scratch)
        sources = {
            "wheel": next(scratch.glob("dist/*.whl")),
            "git": f"git+{(scratch / 'clone').as_uri()}",
        }
        results = {kind: result_of(source, scratch / kind) for kind, source in sources.items()}
    for kind, result in results.items():
        print(f"{kind:5}  {len(result):,} bytes  sha256 {hashlib.sha256(result).hexdigest()[:16]}")
    if results["wheel"] != results["git"]:
        sys.exit("The two installs printed different results.")
    print("The two installs printed the same result.")


if __name__ == "__main__":
    main()
