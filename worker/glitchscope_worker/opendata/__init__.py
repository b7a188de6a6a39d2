"""Open strain from GWOSC, by detector and time."""
