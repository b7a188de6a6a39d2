"""From latents and map positions to clusters."""
