"""The console's pages and forms. They run in threads, so that none delays a forecast."""
