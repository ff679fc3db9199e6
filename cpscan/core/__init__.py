"""The loops that mypyc compiles: class files, summaries, linking and reach. Nothing here opens a file."""
