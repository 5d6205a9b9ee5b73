"""Data sets, learners, model selection and evaluation."""
