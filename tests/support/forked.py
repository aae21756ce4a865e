"""A process that a test can kill, forked from one that has made the slow imports."""

import multiprocessing


def start(function, *arguments, **keywords):
    context = multiprocessing.get_context("forkserver")
    # It is found on PYTHONPATH: an older Python gives its server no `sys.path`, and hides the ImportError.
    context.set_forkserver_preload(["slow_imports"])
    process = context.Process(target=function, args=arguments, kwargs=keywords)
    process.start()
    return process
