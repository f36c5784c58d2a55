"""Processor time, which other programs on the machine do not lengthen."""

from time import process_time


def cpu_time(work, repeats=1):
    """The least, in seconds, for all threads together."""
    times = []
    for _ in range(repeats):
        start = process_time()
        work()
        times.append(process_time() - start)
    return min(times)
