"""Simulated KAGRA-like strain with glitches of known family."""
