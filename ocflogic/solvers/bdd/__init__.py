"""Binary decision diagrams, on `dd`."""
