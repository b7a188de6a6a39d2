"""Finished runs as analysts see them: points, clusters and scores."""
