"""The plain values that the layers hand on."""
