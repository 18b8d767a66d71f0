"""One module or folder for each thing that users ask."""

import metabolink.ingest.sources  # noqa: F401  (declares the sources to the store)
