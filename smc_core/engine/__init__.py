"""The algorithms, free of any one problem: weights, resampling, the loops and repeats."""
