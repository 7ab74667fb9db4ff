"""Rules about actions: those that users give, and those that agents learn and show."""
