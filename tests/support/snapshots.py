"""Trees in memory, for the exam's rules."""

from countersign.verifiers.exam.files.roles import ExamFiles, exam_changes
from countersign.verifiers.exam.files.snapshot import Snapshot

SHOP = {
    "README.md": "# shop\n",
    "shop/__init__.py": "",
    "shop/money.py": "def cents(x):\n    return x\n",
    "tests/test_money.py": "from shop.money import cents\n\ndef test_cents():\n    assert cents(1) == 1\n",
}


def snapshot(files):
    """None stands for a file that is not there."""
    files = {path: each.encode() if isinstance(each, str) else each for path, each in files.items()}
    return Snapshot([path for path in files if files[path] is not None], files.get)


def work(base, edits, check="pytest", **known):
    """The arguments of `old_source`. The last is the exam's changes."""
    before, after = snapshot(base), snapshot(base | edits)
    return (
        before,
        after,
        list(edits),
        exam_changes(before, after, list(edits), ExamFiles(commands=(check,), **known)),
    )
