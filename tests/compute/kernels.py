"""Building a program from a test's own text."""


def build(runtime, text, **options):
    return runtime.program("test.cl", headers={"test.cl": text} | options.pop("headers", {}), **options)
