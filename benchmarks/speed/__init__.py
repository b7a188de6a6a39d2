"""The speed of each stage, beside what users would run instead."""
