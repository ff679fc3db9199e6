"""Container images: their files, and the launch that their configuration describes."""
