"""From findings to the changes that mend them."""
