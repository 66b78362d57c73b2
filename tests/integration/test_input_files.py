"""Files as people save them, files that are not text, and damage deep in the weights."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pytest
from programs import Program, run, transposed_weight, weights

import tosa_fold
from tosa_fold.files import source

CLEAN = transposed_weight(40, 30)
BODY, TRAILER = CLEAN[: CLEAN.index("{-#")], CLEAN[CLEAN.index("{-#") :]
DIGITS = weights(40, 30).tobytes().hex().upper()
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "comment in utf-8": f"// größe 尺寸 \u2028 \x85\n{CLEAN}// 终".encode(),
    "comment in latin-1": f"// größe\n{CLEAN}".encode("latin-1"),
    "comment in shift-jis": f"// 表示\n{CLEAN}".encode("shift-jis"),
    "hex in a comment": f'// "0x{DIGITS}\n{CLEAN}'.encode(),
    "lower-case hex": CLEAN.replace(DIGITS, DIGITS.lower()).encode(),
    "some lower-case hex": CLEAN.replace(DIGITS, DIGITS[:5000] + DIGITS[5000:].lower()).encode(),
    "trailer first": (TRAILER + BODY).encode(),
    "trailer twice": (CLEAN + TRAILER).encode(),
}


def fold_bytes(content, tmp_path, **options):
    (tmp_path / "in.mlir").write_bytes(content)
    tosa_fold.fold_file(tmp_path / "in.mlir", tmp_path / "out.mlir", **options)
    return (tmp_path / "out.mlir").read_bytes()


def refusal(content, tmp_path):
    with pytest.raises(tosa_fold.FoldError) as raised:
        fold_bytes(content, tmp_path)
    assert not (tmp_path / "out.mlir").exists() and "internal" not in raised.value.message
    return raised.value


@pytest.mark.parametrize("no_fold", [False, True])
@pytest.mark.parametrize("how", SAVED)
def test_a_saved_file_reads_like_a_clean_one(how, no_fold, tmp_path):
    assert fold_bytes(SAVED[how], tmp_path, no_fold=no_fold).decode() == tosa_fold.fold(CLEAN, no_fold=no_fold)


def test_cases_split_in_a_file_with_crlf(tmp_path):
    text = f"{CLEAN}// -----\n{CLEAN}"
    expected = "// -----\n".join([tosa_fold.fold(CLEAN)] * 2)
    assert fold_bytes(text.replace("\n", "\r\n").encode(), tmp_path, split_input_file=True).decode() == expected


def test_an_empty_file_is_an_empty_module(tmp_path):
    assert fold_bytes(b"", tmp_path, no_fold=True) == b"module {\n}\n\n"


def test_strings_keep_their_bytes(tmp_path):
    text = b'module attributes {t.a = "\xe9\xc3\xa9", t.b = #other.thing<"\xe9">} {}'
    assert b't.a = "\\E9\\C3\\A9", t.b = #other.thing<"\xe9">' in fold_bytes(text, tmp_path)
    assert '"\\E9\\C3\\A9"' in tosa_fold.fold(text.decode(errors="surrogateescape"))


@pytest.mark.parametrize("tail", ["", "xyz", "\\22 and more", "\\\\"])
def test_a_long_string_that_only_looks_like_hex_stays_text(tail):
    string = f'"0x{DIGITS.lower()}{tail}"'
    assert tosa_fold.fold(f"module attributes {{t.a = {string}, t.b = #other.c<{string}>}} {{}}").count(string) == 2


@pytest.mark.parametrize("window", [1100, 1500, 2048, 9601])
def test_weights_are_found_wherever_a_window_ends(window, monkeypatch):
    program = Program()
    text = program.text(*[program.const(weights(size), resource=size % 2) for size in range(120, 400, 13)])
    expected = tosa_fold.fold(text, no_fold=True)
    monkeypatch.setattr(source, "_WINDOW", window)
    assert tosa_fold.fold(text, no_fold=True) == expected


@pytest.mark.parametrize("locale", ["C", "POSIX", "tr_TR.ISO-8859-9"])
def test_any_path_in_any_locale(locale, tmp_path):
    source, target = tmp_path / "mon modèle.mlir", tmp_path / "résultat 尺.mlir"
    source.write_text(CLEAN)
    assert run(source, "-o", target, env={**os.environ, "LC_ALL": locale, "PYTHONUTF8": "0"}).returncode == 0
    assert target.read_text() == tosa_fold.fold(CLEAN)


def archive(kind):
    content = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(content, "w") as packed:
            packed.writestr("model.mlir", CLEAN)
    else:
        with tarfile.open(fileobj=content, mode="w") as packed:
            packed.addfile(tarfile.TarInfo("model.mlir"))
    return content.getvalue()


NOT_TEXT = {
    "TFLite": b"\x1c\0\0\0TFL3",
    "iconv": CLEAN.encode("utf-16"),
    "UTF-16": CLEAN.encode("utf-16-le"),
    "zcat": gzip.compress(CLEAN.encode()),
    "bzcat": bz2.compress(CLEAN.encode()),
    "xzcat": lzma.compress(CLEAN.encode()),
    "zip archive": archive("zip"),
    "tar archive": archive("tar"),
}


@pytest.mark.parametrize("advice", NOT_TEXT)
def test_what_is_not_text_is_named(advice, tmp_path):
    error = refusal(NOT_TEXT[advice], tmp_path)
    assert "not MLIR text" in error.message and advice in error.message and error.line == 1


@pytest.mark.parametrize("stranger", ["G", " ", "\x1b", "é"])
@pytest.mark.parametrize("resource, offset", [(True, 20), (True, 5000), (False, 5000), (True, 2_000_000)])
def test_a_bad_digit_is_found_where_it_is(resource, offset, stranger, tmp_path):
    text = transposed_weight(600, 500, resource)
    at = text.index('"0x') + offset
    error = refusal((text[:at] + stranger + text[at + 1 :]).encode(), tmp_path)
    assert (error.line, error.column) == (text.count("\n", 0, at) + 1, at - text.rindex("\n", 0, at))
    shown, caret = error.excerpt.split("\n")
    assert "hex digits" in error.message and len(shown) <= 80 and "\x1b" not in str(error)
    assert shown[len(caret) - 1] == stranger.replace("\x1b", "\\")


def test_a_large_file_is_checked_as_closely_as_a_small_one(tmp_path):
    text = transposed_weight(1100, 1000)
    folded, first, last = tosa_fold.fold(text), text.index('"0x') + 3, text.rindex('"') - 1
    for at in (first + 2000, (1 << 16) - 1, 1 << 16, 1 << 20, (5 << 20) - 1, last - 9000, last):
        error = refusal((text[:at] + ":" + text[at + 1 :]).encode(), tmp_path)
        assert "hex digits" in error.message and error.column == at - text.rindex("\n", 0, at)
        assert tosa_fold.fold(text[: at - 99] + text[at - 99 : at].lower() + text[at:]) == folded


def test_a_bad_digit_among_equal_elements(tmp_path):
    text = f'module attributes {{t.a = dense<"0x{"00" * 3000}0Z"> : tensor<3001xi8>}} {{}}'
    assert refusal(text.encode(), tmp_path).column == text.index("Z") + 1


def test_columns_after_weights_are_those_of_the_file(tmp_path):
    text = transposed_weight(40, 30, resource=False).replace("}> : ()", "}> ; ()")
    error = refusal(text.encode(), tmp_path)
    assert (error.line, error.column) == (2, text.split("\n")[1].index(";") + 1) and len(str(error)) < 500


def test_a_file_cut_off_anywhere_is_refused(tmp_path):
    for end in [*range(10, len(BODY) - 2, 7), *range(len(BODY) + 3, len(CLEAN) - 1, 97)]:
        assert refusal(CLEAN[:end].encode(), tmp_path).line is not None
