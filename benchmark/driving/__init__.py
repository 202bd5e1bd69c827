"""The driving track: MetaVQA in closed loop."""
