"""Readers of bytes: zip archives, manifests, JDK images and container images."""
