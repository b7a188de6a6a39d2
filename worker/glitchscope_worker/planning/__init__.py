"""Decide what a job that takes in data has to do. It needs no torch, so commands call it too."""
