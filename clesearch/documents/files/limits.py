"""What one file may cost."""

MAX_FILE_BYTES = 200_000_000
"""Of a PDF, an office file, a book or a mail, which are mostly pictures."""
MAX_MARKUP_BYTES = 50_000_000
"""Of text and markup, unpacked: a whole file, or those parts of an archive that are read."""
MAX_CHARACTERS = 20_000_000
MAX_SECONDS = 120.0
MAX_MEMORY_BYTES = 2 << 30
