"""The safetensors format: the size of a JSON header, that header, and the tensors' bytes without gaps."""

from __future__ import annotations

import json
from collections.abc import Mapping

from tosa_fold.files.input import Input, InputRange
from tosa_fold.files.output import Printed
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements

DTYPES = {  # by the names of our formats
    **{name: name.upper() for name in ("i8", "i16", "i32", "i64", "f16", "bf16", "f32")},
    **{"i1": "BOOL", "ui8": "U8", "ui16": "U16", "f8E4M3FN": "F8_E4M3", "f8E5M2": "F8_E5M2"},
}
_ALIGNMENT = 64  # IREE maps a tensor only from such an offset, and copies any other


def write(tensors: Mapping[str, Elements]) -> Printed:
    """The format allows no gaps, so tensors of odd sizes come last, with small ones called `padding` between them."""
    header: dict[str, object] = {}
    pieces: list[bytes | Data] = []
    end = 0

    def add(name: str, dtype: str, shape: object, piece: bytes | Data, size: int) -> None:
        nonlocal end
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [end, end := end + size]}
        pieces.append(piece)

    for name, tensor in sorted(tensors.items(), key=lambda entry: entry[1].size % _ALIGNMENT > 0):
        assert tensor.data is not None
        if gap := -end % _ALIGNMENT:
            add(f"padding_{end}", "U8", [gap], bytes(gap), gap)
        add(name, DTYPES[tensor.format.name], tensor.type.shape, tensor.data, tensor.size)
    text = json.dumps(header, separators=(",", ":"))
    text += " " * (-(8 + len(text)) % _ALIGNMENT)
    return Printed([len(text).to_bytes(8, "little"), text, *pieces], as_hex=False)


def read(input: Input) -> dict[str, Data]:
    """The tensors of a file that `write` made."""
    start = 8 + int.from_bytes(input.read(0, 8), "little")
    ranges = {name: entry["data_offsets"] for name, entry in json.loads(input.read(8, start)).items()}
    return {name: InputRange(input, start + first, end - first) for name, (first, end) in ranges.items()}
