"""For each rule: the shapes that it makes, and the near misses that it leaves."""
