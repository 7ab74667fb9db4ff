"""The command line, the script interpreter and the REPL."""
