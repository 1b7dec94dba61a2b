import pytest

from clesearch.opensearch import access


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in (access.USER, access.PASSWORD, access.CA, access.TIMEOUT):
        monkeypatch.delenv(name, raising=False)
