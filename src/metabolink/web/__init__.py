"""The web page: it reads a request, calls the Python API, and shows the result."""
