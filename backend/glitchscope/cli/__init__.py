"""The `glitchscope` command."""
