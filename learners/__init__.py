"""The feature learners of the dimensions task, and fitting them."""
