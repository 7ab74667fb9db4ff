"""The agents: Q-learning, the papers' two-level learners, and ones that go beyond them."""
