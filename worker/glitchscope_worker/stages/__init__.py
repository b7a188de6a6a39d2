"""The stages of the pipeline: each takes rows and files through the science and back."""
