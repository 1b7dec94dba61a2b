"""Files that are one document each: PDF, web pages, office files, books, mail and text."""

from clesearch.documents.files.outcome import Cause, Skipped
from clesearch.documents.files.pool import read_files
from clesearch.documents.files.table import FILE_TYPES, is_document_file
from clesearch.documents.folder import file_id

__all__ = ["FILE_TYPES", "Cause", "Skipped", "file_id", "is_document_file", "read_files"]
