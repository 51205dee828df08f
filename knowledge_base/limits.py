"""The largest input that is read. Anything past these is refused before it is parsed."""

MEGABYTE = 2**20
FILE_BYTES = 100 * MEGABYTE
UNPACKED_BYTES = 200 * MEGABYTE
ROWS = 200_000
COLUMNS = 256
PAGES = 2_000
# Of Markdown, where each level of a list counts twice.
NESTING = 60
NAME_CHARACTERS = 300
# Excel holds no more in a cell, so every point survives an export.
POINT_CHARACTERS = 32_000
