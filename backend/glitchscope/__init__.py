"""Glitchscope's command line, REST API and SQL catalog."""
