"""A new construct cannot be left out of a stage: mypy names each stage that it has not reached."""

import re
import shutil
from pathlib import Path

from mypy import api

ROOT = Path(__file__).parent.parent
#: Where each tree's union of statements and of expressions is, and the stages that must take them.
UNIONS = {
    ("syntax/ast.py", "Simple"): {"check/statements.py"},
    ("syntax/ast.py", "Expr"): {"check/expressions.py"},
    ("check/typed.py", "Statement"): {"lower/statements.py"},
    ("check/typed.py", "Expr"): {"lower/expressions.py"},
    ("ir/nodes.py", "Stmt"): {"ir/verify.py", "codegen/routines.py", "native/routines.py"},
}


def test_mypy_names_every_stage_that_a_new_construct_has_not_reached(tmp_path):
    package = shutil.copytree(ROOT / "rulelang", tmp_path / "rulelang")
    for number, (file, union) in enumerate(UNIONS):
        base = "(Node)" if file == "syntax/ast.py" else ""
        fields = "    span: Span\n    type: Any"
        new = f"class New{number}{base}:\n{fields}\n\n\n{union} = New{number} | "
        text = (package / file).read_text(encoding="utf-8")
        text = text.replace("\nfrom attrs ", "\nfrom typing import Any\nfrom attrs ", 1)
        (package / file).write_text(re.sub(f"(?m)^{union} = ", new, text), encoding="utf-8")

    roots = [package / "review.py", package / "ir"]
    report, _, _ = api.run(["--strict", "--no-incremental", *map(str, roots)])

    for number, stages in enumerate(UNIONS.values()):
        named = re.findall(rf"rulelang/(\S+?):\d+: error: .*New{number}\b", report)
        assert stages <= set(named)
