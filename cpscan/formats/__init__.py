"""Readers of bytes: zip archives, manifests, class files and JDK images."""
