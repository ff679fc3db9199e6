"""The limits on input, set well above what real builds bring."""

MEMBER_SIZE = 256 << 20  # a class, resource or manifest, inflated
NESTED_ARCHIVE_SIZE = 1 << 30  # a deflated archive inside another, which must be held in memory
NESTING = 4
MEMBER_COUNT = 2_000_000
REPORT_SIZE = 256 << 20
