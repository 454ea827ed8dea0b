"""Token counts where no tokenizer is at hand, and cutting text to a window."""

from collections.abc import Callable

from weaklink.records import Request

# Tokenizers give 4 to 5 bytes a token on prose, about 2 on tables of numbers, and never under 1.
BYTES_PER_TOKEN, DENSE_BYTES_PER_TOKEN, MOST_BYTES_PER_TOKEN = 3.2, 2, 6
IMAGE_TOKENS = (85, 5000)  # the range over providers, at the sizes that are sent
MESSAGE_TOKENS = 50  # room for what a chat template or a tool definition adds


def size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def estimate(text: str) -> int:
    """A little high for prose, so that a text cut by it still fits."""
    return int(size(text) / BYTES_PER_TOKEN) + 1


def input_range(request: Request, fewest_bytes_per_token: int = 1) -> tuple[int, int]:
    """The fewest and the most tokens that a provider can count in this prompt."""
    text_bytes = sum(len(str(tool)) for tool in request.tools)
    images = 0
    for message in request.messages:
        text_bytes += size(message.text) + sum(size(call.arguments) for call in message.tool_calls)
        images += len(message.images)
    framing = MESSAGE_TOKENS * (len(request.messages) + 10 * bool(request.tools))
    return (
        text_bytes // MOST_BYTES_PER_TOKEN + images * IMAGE_TOKENS[0],
        text_bytes // fewest_bytes_per_token + images * IMAGE_TOKENS[1] + framing,
    )


def cut_to(text: str, tokens: int, count: Callable[[str], int]) -> str:
    """The start of `text` that fits in `tokens`."""
    text = text[: max(0, tokens) * 20]  # spare the tokenizer what cannot possibly fit
    while text and (used := count(text)) > tokens:
        text = text[: int(len(text) * tokens / used * 0.99)]
    return text
