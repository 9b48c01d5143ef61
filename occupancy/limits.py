"""The limits that the commands and the console share."""

MAX_FILE_BYTES = 500_000_000
"""Of a file, of a workbook once unpacked, and of an upload."""
