import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WEAKLINK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def transformers():
    pytest.importorskip("torch", reason="needs the hf extra")
    return pytest.importorskip("transformers", reason="needs the hf extra")


@pytest.fixture(params=["local", "hf"])
def provider(request):
    if request.param == "hf":
        request.getfixturevalue("transformers")
    return request.param
