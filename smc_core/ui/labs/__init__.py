"""Each lab's scenes and controls. A lab's `warm_up()` calls the kernels that it needs."""
