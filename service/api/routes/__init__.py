"""The HTTP routes. Each reads a request, asks the snapshot and writes JSON."""
