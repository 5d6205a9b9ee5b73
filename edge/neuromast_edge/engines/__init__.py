"""Ways to run a model. All give the same results."""
