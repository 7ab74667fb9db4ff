"""The ways to change a ranking, each written once against the engines' primitives."""
