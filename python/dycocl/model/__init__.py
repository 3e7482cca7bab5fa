"""The DyCo-CL network, its physical priors, and the file that holds a trained one."""
