"""One call to a model: the cache, pace, budget and retries."""
