"""How many crashes cpscan predicts when one library of a small program is forced to another version."""
