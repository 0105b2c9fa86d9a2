import pytest

from rulelang import native


@pytest.fixture(autouse=True)
def _with_the_interpreter():
    if not native.is_chosen():
        pytest.skip("the interpreter is not built, or is turned off")
