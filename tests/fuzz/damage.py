"""Damaging MLIR text, and what has to hold for any text at all."""

import re
from pathlib import Path

import tosa_fold
from tosa_fold.errors import FoldError, InternalError

LIT_TESTS = Path(__file__).parents[1] / "lit"
_TOKEN = re.compile(r'"[^"\n]*"|[%@#!^]?[\w.$]+|->|\s+|.', re.DOTALL)
_ODD = ["0", "-1", "1.0", "0x", "9" * 20, "1.e999", "?", "*", '"', "\\", "//", "\0", "é", "\udcff", "\r", "#0", "[]"]


def samples(folder=LIT_TESTS):
    """The cases of the lit tests, without their comments."""
    texts = [path.read_text("utf-8", "surrogateescape") for path in sorted(folder.rglob("*.mlir"))]
    return [re.sub(r"(?m)^\s*//.*\n", "", case) for text in texts for case in text.split("// -----\n")]


def damaged(text, random):
    """The text with a token or a line dropped, doubled, moved or replaced, or with its end cut off."""
    parts = text.splitlines(keepends=True) if random.random() < 0.2 else _TOKEN.findall(text)
    if not parts:
        return text
    at, other = random.randrange(len(parts)), random.choice(parts)
    alike = random.choice([part for part in parts if _sort(part) == _sort(parts[at])])
    change = random.choice(
        ["", parts[at] * 2, other, other + parts[at], random.choice(_ODD), alike, alike, alike, None]
    )
    return "".join(parts[:at]) + (parts[at][:-1] if change is None else change + "".join(parts[at + 1 :]))


def _sort(token):
    return "0" if token[0].isdigit() else "a" if token[0].isalpha() else token[0]


def check(text, **options):
    """Text gives a located error, or else output that reads back unchanged. Returns whether it was accepted."""
    try:
        output = tosa_fold.fold(text, no_fold=True, **options)
    except InternalError:
        raise
    except FoldError as error:
        assert error.line is not None, f"no place for: {error}"
        return False
    again = tosa_fold.fold(output, no_fold=True, **options)
    # In generic form, an op from between two releases may look like LLVM 17's, which we bring up to 19.
    assert again == output or (options.get("generic") and '"tosa.div"' in output)
    return True
