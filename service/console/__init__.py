"""The operator's console: server-rendered pages that load nothing from elsewhere."""
