"""The limits on input, set well above what real builds bring."""

MEMBER_SIZE = 256 << 20  # a class or resource, inflated
LISTING_SIZE = 32 << 20  # a manifest, jar index or service file, whose lines take far more room once parsed
NESTED_ARCHIVE_SIZE = 1 << 30  # a deflated archive inside another, which must be held in memory
NESTING = 4
MEMBER_COUNT = 2_000_000
DIRECTORY_SIZE = 256 << 20  # a zip's central directory
INFLATED_SIZE, INFLATION = 1 << 30, 100  # an archive's members together may pass this size or this ratio, not both
PATHS_TO_A_FOLDER = 100  # through links, within one class folder
REPORT_SIZE = 256 << 20
IMAGE_LAYERS = 256
IMAGE_MANIFESTS = 1000  # in one OCI layout
IMAGE_MEMORY_SIZE = 4 << 30  # the files of an image that are unpacked into memory
TAR_HEADER_SIZE = 1 << 20  # the extended header of one member
PATH_LENGTH = 4096  # of a file in an image, as on Linux
LINKS = 40  # followed for one path, as on Linux
