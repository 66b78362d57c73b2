"""The layouts of properties follow from the declarations and the history, so a change to either can break them."""

from damage_bytecode import FIXTURES

from tosa_fold.bytecode.producer import VersionRange
from tosa_fold.bytecode.reading.layouts import layouts_of, positions_of
from tosa_fold.versions import Version


def test_each_op_has_the_attributes_that_llvm_gives_it():
    versions = {version.flag: version for version in Version}
    lines = (FIXTURES / "attributes.txt").read_text().splitlines()
    assert lines
    for op, flags, expected in (line.split("; ") for line in lines):
        for flag in flags.split():
            positions = positions_of(VersionRange(versions[flag], versions[flag]))
            layout = next(layout for layout in layouts_of(op) if layout.positions & positions)
            assert [name + "?" * (not required) for name, required, _ in layout.properties] == expected.split(), op
