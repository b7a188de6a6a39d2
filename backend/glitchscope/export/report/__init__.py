"""A run as one HTML page, with figures fit for a paper."""
