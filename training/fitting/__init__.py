"""The steps of a fit: gather the data, train, judge and store."""
