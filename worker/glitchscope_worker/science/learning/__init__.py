"""From Q-scans to latents."""
