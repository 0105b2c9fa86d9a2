import pytest


@pytest.fixture(scope="package")
def running():
    """One server does for most tests, since starting one takes a second."""
    from tests.editor.driver import Editor

    with Editor() as editor:
        yield editor


@pytest.fixture
def editor(running):
    yield running
    running.close()
    assert not running.complaints
