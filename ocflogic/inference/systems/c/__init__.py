"""c-inference and c-representations. `docs/c-inference.md` teaches the methods used here."""
