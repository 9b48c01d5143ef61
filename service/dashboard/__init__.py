"""The dashboard: server-rendered pages, with no script and nothing from elsewhere."""
