import time


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def say(what, value):
    print(f"  {what:<58} {value}", flush=True)
