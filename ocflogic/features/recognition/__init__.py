"""Recognition: ranks of labels from graded similarity to stored examples."""
