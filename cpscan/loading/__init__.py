"""Class loaders: who is asked, in what order, and whether the class can be defined."""
