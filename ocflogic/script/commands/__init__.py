"""What the statements do. Each function takes the session, then the statement's own arguments."""
