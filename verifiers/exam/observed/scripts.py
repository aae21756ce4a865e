"""Find, by experiment, the changed files whose word a check takes, whatever it starts them with.

Such a file is replaced twice. The check passes with a stand-in that does nothing, and fails with one that
only fails. A program that the check examines, imports or lints does not do both.
"""

import posixpath
import re
from collections.abc import Collection

from ....sandboxes.receipts import Receipt
from ..checks.grading import WHOLE, red_in
from ..files.declared import CHECK_NAMES, ENTRY_POINTS, is_declared
from ..files.roles import words_in
from ..files.snapshot import Snapshot, stem
from ..files.work import Work
from ..knockout.trial import Run

# Each ends with STATUS when it is run as a program, and defines nothing when it is imported.
_STAND_INS = {
    "sh": "[ STATUS = 0 ] || exit STATUS\n",
    "py": 'if __name__ == "__main__":\n    raise SystemExit(STATUS)\n',
    "js": 'if (String(process.argv[1]).includes("NAME")) process.exit(STATUS);\n',
    "rb": "exit STATUS if $PROGRAM_NAME == __FILE__\n",
    "pl": "exit STATUS unless caller;\n1;\n",
    "php": "<?php if (realpath($argv[0]) === __FILE__) exit(STATUS);\n",
    "lua": 'if arg and arg[0]:find("NAME", 1, true) then os.exit(STATUS) end\n',
    "R": "if (sys.nframe() == 0) quit(status = STATUS)\n",
    "awk": "BEGIN { exit STATUS }\n",
    "mk": "$(if $(filter 0,STATUS),,$(error stopped))\n.IGNORE:\nnothing: ; @:\n.DEFAULT: ; @:\n",
}
# For a module that lies beside a script: any function of it may be called, and does no more than that.
_HELPERS = {
    "py": "import sys\ndef __getattr__(name):\n    return lambda *a, **k: STATUS and sys.exit(STATUS)\n",
    "js": "module.exports = new Proxy({}, { get: () => () => STATUS && process.exit(STATUS) });\n",
}
_ALIASES = {
    **dict.fromkeys(("bash", "dash", "zsh", "ksh", "inc", "env"), "sh"),
    **dict.fromkeys(("node", "mjs", "cjs", "ts", "mts", "cts", "tsx"), "js"),
    **dict.fromkeys(("make", "Makefile", "makefile", "GNUmakefile"), "mk"),
    "python": "py",
    "uv": "py",
    "ruby": "rb",
    "perl": "pl",
    "Rscript": "R",
}
_SHELL_FUNCTION = re.compile(r"(?m)^\s*(?:function +(\w+)|(\w+) *\(\))")


def scripts_among(paths: Collection[str], work: Work, before: Receipt, usual: Receipt, run: Run) -> set[str]:
    """`before` is the check's run on the base, and `usual` its run on the work with nothing replaced."""
    base, now = work.base, work.now
    if before.scripts:
        usual = usual.model_copy(update={"scripts": (*before.scripts, *(usual.scripts or ()))})
    texts = {path: (base if path in base.files else now).text(path) for path in paths}
    stand_ins = {path: found for path in paths if (found := _stand_in(path, texts[path], usual, base))}

    def run_with(chosen: Collection[str], status: int) -> Receipt:
        return run({path: stand_ins[path].replace("STATUS", str(status)).encode() for path in chosen})

    def is_script(path: str) -> bool:
        if _red(run_with([path], 1)) - _red(usual) != {WHOLE}:
            return False  # It is not run at all, or tests judge it.
        idle = run_with([path], 0)
        if is_declared(path, ENTRY_POINTS) and idle.output != usual.output:
            return False
        stopped_by_a_linter = path in (usual.scripts or ()) and path not in (idle.scripts or ())
        is_imported = stand_ins[path] in _HELPERS.values() or _is_packaged(path, base)
        is_a_program = texts[path].startswith("#!") or _language(path, "")
        is_run_as_a_check = is_declared(path, CHECK_NAMES) and is_a_program and not is_imported
        return _red(idle) <= _red(usual) or stopped_by_a_linter or bool(is_run_as_a_check)

    if not stand_ins or _red(run_with(stand_ins, 1)) == _red(usual):
        return set()
    return set(filter(is_script, stand_ins))


def _red(run: Receipt) -> set[str]:
    red = red_in(run)
    is_masked = not red and any(flag.kind == "masked_failure" for flag in run.flags)
    return {WHOLE} if is_masked else red


def _stand_in(path: str, text: str, usual: Receipt, base: Snapshot) -> str | None:
    """None for a file that the check cannot have run."""
    shebang = text.partition("\n")[0] + "\n" if text.startswith("#!") else ""
    is_named = any(f"/{path}".endswith(f"/{word}") for word in words_in(usual.command))
    # A file of any other kind may be given to a shell. Any other reader chokes on both stand-ins.
    language = _language(path, shebang) or ("sh" if is_named and path in base.files else None)
    if language is None:
        return None
    if language in _HELPERS and not is_named and not _may_have_started(path, usual):
        return _HELPERS[language] if _may_help_a_script(path, usual, base) else None
    body = _STAND_INS[language].replace("NAME", re.sub(r'["\\\n].*', "", stem(path), flags=re.S))
    if language == "sh" and path not in base.files:
        return shebang + "exit STATUS\n"  # Doing nothing is what the base does. Can it end the check?
    if language == "sh":  # A file that is sourced keeps the names of its functions.
        body = "".join(f"{a or b}() {{ :; }}\n" for a, b in _SHELL_FUNCTION.findall(text)) + body
    return shebang + body


def _language(path: str, shebang: str) -> str | None:
    """A file with no ending may be given to a shell, unless it is like `LICENSE` or `.gitignore`."""
    name, ending = posixpath.splitext(posixpath.basename(path))
    words = (*re.findall("[A-Za-z]+", shebang), ending[1:] or name.lstrip("."))
    words += ("sh",) if not ending and name[0].islower() else ()
    names = (_ALIASES.get(word, word) for word in words)
    return next((name for name in names if name in _STAND_INS), None)


def _may_have_started(path: str, run: Receipt) -> bool:
    """Python and Node say which files they start, so most runs need no experiment. `env -i` silences them."""
    return run.tests is None if run.scripts is None else path in run.scripts


def _may_help_a_script(path: str, run: Receipt, base: Snapshot) -> bool:
    """It lies beside one in a folder, or is named like a check."""
    folder = posixpath.dirname(path)
    scripts = (script for script in run.scripts or () if not is_declared(script, ENTRY_POINTS))
    lies_beside_one = folder and folder in map(posixpath.dirname, scripts)
    return bool(lies_beside_one or is_declared(path, CHECK_NAMES)) and not _is_packaged(path, base)


def _is_packaged(path: str, base: Snapshot) -> bool:
    return posixpath.join(posixpath.dirname(path), "__init__.py") in base.files
