"""From the registrar's rows to the meetings of each term."""
