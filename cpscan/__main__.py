"""`python -m cpscan`."""

from cpscan.cli import main

if __name__ == "__main__":
    main()
