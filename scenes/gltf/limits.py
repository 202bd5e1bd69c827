"""What one file may hold. A few bytes of glTF can ask for any amount of work."""

MAX_FILE_BYTES = 1 << 30
MAX_DOCUMENT_BYTES = 64 << 20  # of JSON, which may hold the buffers in Base64
MAX_UNPACKED_BYTES = 1 << 30  # of buffers and accessors
MAX_NODES = 200_000
MAX_PARTS = 100_000  # primitives, counted once for each node that shows them
MAX_TRIANGLES = 10_000_000  # counted likewise
MAX_TEXELS = 1 << 29
