"""The constants of the format, which https://mlir.llvm.org/docs/BytecodeFormat/ describes."""

PADDING = b"\xcb"
ALIGNED = 0x80  # set in the id of a section whose header gives an alignment
DYNAMIC = -(1 << 63)  # a size, stride or offset that text writes as `?`


class Since:
    """The version of the format that brought each feature."""

    DIALECT_VERSIONS = 1
    REGION_SECTIONS = 2
    USE_LIST_ORDERS = 3
    OPTIONAL_ARGUMENT_LOCATIONS = 4
    PROPERTIES = 5
    PACKED_SEGMENT_SIZES = NEWEST = 6


class Section:
    """The id of each section."""

    STRINGS, DIALECTS, ENTRIES, ENTRY_SIZES, IR, RESOURCES, RESOURCE_SIZES, DIALECT_VERSION, PROPERTIES = range(9)


class Has:
    """The bits that say which parts an op has."""

    ATTRIBUTES, RESULTS, OPERANDS, SUCCESSORS, REGIONS, USE_LIST_ORDERS, PROPERTIES = 1, 2, 4, 8, 16, 32, 64


class ResourceKind:
    BLOB, BOOL, STRING = range(3)


class Code:
    """The number with which each builtin attribute starts."""

    ARRAY, DICTIONARY, STRING, TYPED_STRING, FLAT_SYMBOL, SYMBOL, TYPE, UNIT, INTEGER, FLOAT = range(10)
    CALL_SITE, FILE_POINT, FUSED, FUSED_WITH_METADATA, NAME_LOCATION, UNKNOWN_LOCATION = range(10, 16)
    DENSE_RESOURCE, DENSE_ARRAY, DENSE, DENSE_STRINGS, SPARSE, DISTINCT, FILE_RANGE = range(16, 23)
    AFFINE_MAP, INTEGER_SET, STRIDED = range(23, 26)
