"""The optional interpreter in C. All else about the package is in pyproject.toml."""

import platform
from glob import glob

from setuptools import Extension, setup

FLAGS = ["-std=gnu11", "-O2", "-fno-strict-aliasing", "-fvisibility=hidden", "-Wno-psabi"]
# The bots must round as Python does, so a product and a sum are never fused.
FLAGS.append("-ffp-contract=off")
if platform.machine() == "x86_64":
    FLAGS.append("-mpopcnt")


def interpreter(name: str, words: int) -> Extension:
    """One build of it, in which a value has so many words, and a set of cards 64 for each."""
    return Extension(
        f"rulelang.native.{name}",
        sorted(glob("rulelang/native/c/*.c")),
        depends=sorted(glob("rulelang/native/c/*.h")),
        define_macros=[("MODULE", name), ("WORDS", str(words))],
        extra_compile_args=FLAGS,
        optional=True,
    )


setup(ext_modules=[interpreter("_narrow", 2), interpreter("_wide", 8)])
