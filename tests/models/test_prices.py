import subprocess
import sys

import pytest

from weaklink.models.prices import find_price
from weaklink.records import Usage
from weaklink.settings import Model

MILLION_EACH = Usage(1_000_000, 1_000_000)


def test_list_prices_allow_for_caching_and_searches():
    price = find_price(Model("anthropic/claude-sonnet-4-5"))
    usage = Usage(100_000, 10_000, cache_read=60_000, cache_write=10_000, searches=2)
    expected = (30_000 * 3 + 60_000 * 0.3 + 10_000 * 3.75 + 10_000 * 15) / 1e6 + 2 * 0.01
    assert price.cost(usage) == pytest.approx(expected)


@pytest.mark.parametrize(
    "model",
    [
        Model("openai/gpt-4o"),
        Model("openrouter/openai/gpt-4o"),
        Model("azure/gpt-4o", base_url="https://mine.openai.azure.com"),
        Model("openai/gpt-4o", base_url="http://gateway:4000/v1"),
    ],
)
def test_one_model_by_several_roads(model):
    assert find_price(model).cost(MILLION_EACH) == 12.5


@pytest.mark.parametrize(
    "model",
    [
        Model("openai/no-such-model"),
        Model("vllm/gpt-4o"),
        Model("openai/gpt-oss-120b", base_url="http://localhost:8000/v1"),
        Model("openai/llama-3.3-70b-versatile", base_url="https://mine.test/v1"),
    ],
)
def test_an_unknown_price_is_not_zero(model):
    assert find_price(model) is None


def test_another_host_has_its_own_list():
    model = Model("openai/llama-3.3-70b-versatile", base_url="https://api.groq.com/openai/v1")
    assert 0 < find_price(model).cost(MILLION_EACH) < 5


def test_the_users_price_wins_and_this_process_is_free():
    assert find_price(Model("openai/gpt-4o", price=(1, 2))).cost(MILLION_EACH) == 3
    assert find_price(Model("local")).cost(MILLION_EACH) == 0


def test_counts_that_do_not_add_up_still_have_a_price():
    assert find_price(Model("openai/gpt-4o")).cost(Usage(10, 0, cache_read=1_000_000)) == 1.25


def test_a_users_own_server_loads_no_sdk_and_no_price_list():
    program = """
import sys
from weaklink.models.prices import find_price
from weaklink.models.registry import open_adapter
from weaklink.settings import Model
model = Model("openai/mine", base_url="http://localhost:8000/v1")
open_adapter(model).check_ready()
find_price(model)
print({"openai", "httpx2", "pydantic", "genai_prices"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
