"""From headcounts to outdoor air for rooms and zones, and to fans' run times."""
