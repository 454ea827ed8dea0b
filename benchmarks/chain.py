"""Measures chain's generator: its speed, the overlap of seeds, and the best constant reply.

python benchmarks/chain.py [SEEDS]
"""

import sys
import time
from collections import Counter, defaultdict
from itertools import combinations
from statistics import median

from weaklink.suites import chain


def main(seeds):
    seconds, keys, overall, by_capability = [], [], [], []
    for seed in range(seeds):
        started = time.process_time()
        items = chain.load(str(seed), None).items
        seconds.append(time.process_time() - started)
        keys.append({item.key for item in items})
        answers = defaultdict(Counter)
        for item in items:
            # Grading takes no notice of the language of `Answer:`, so neither does this.
            answers[item.capability][str(item.check.get("value", item.target[0]))] += 1
        overall.append(100 * max(sum(answers.values(), Counter()).values()) / len(items))
        by_capability.append(max(max(counts.values()) for counts in answers.values()))
    shared = max(100 * len(one & other) / len(items) for one, other in combinations(keys, 2))
    print(f"CPU seconds for a version: median {median(seconds):.1f}, most {max(seconds):.1f}")
    print(f"Most items shared by two seeds: {shared:.2f}%")
    print(f"Best constant answer: {max(overall):.1f} overall, {max(by_capability)} in a capability")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
