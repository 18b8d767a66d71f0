"""One module or folder for each thing that users ask."""
