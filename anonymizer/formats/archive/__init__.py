"""Archives and compressed files."""

from anonymizer.formats.common.description import Format

# The last is the container of encrypted Office files, which get a message of their own.
_ARCHIVE = rb"PK\x03\x04|PK\x05\x06|PK\x07\x08|\xd0\xcf\x11\xe0"

FORMATS = [
    Format("gzip", "archive.gzip_file", (".gz", ".tgz"), signature=rb"\x1f\x8b", has_fields=True),
    Format("tar", "archive.tar_file", (".tar",), signature=rb".{257}ustar(?:\x0000|  \x00)", has_fields=True),
    Format("zip", "archive.zip_file", (".zip",), signature=_ARCHIVE, has_fields=True),
]
