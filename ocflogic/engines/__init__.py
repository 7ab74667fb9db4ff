"""The primitives that every operator is written against, and three engines that supply them."""
