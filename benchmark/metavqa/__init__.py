"""What the two MetaVQA tracks share: marks, the answer parser, the words for space, and the ego car."""
