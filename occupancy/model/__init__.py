"""A fitted model, as plain data, and how it forecasts a meeting."""
