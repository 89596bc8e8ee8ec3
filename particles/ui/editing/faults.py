"""Finding the user's own lines in a compiler's messages."""

import re


def faults_in(problem: str, origin: str, text: str) -> dict[int, str]:
    """Return the first message for each line of the code called `origin`. Later line numbers go to its last line."""
    last, faults = text.rstrip().count("\n") + 1, dict[int, str]()
    for found in re.finditer(rf"(?:^|: ){re.escape(origin)}:(\d+)(?::\d+)?: *(.*)", problem, re.MULTILINE):
        if not found[2].startswith(("note:", "warning:")):
            faults.setdefault(min(max(int(found[1]), 1), last), found[2].removeprefix("error: "))
    return faults
