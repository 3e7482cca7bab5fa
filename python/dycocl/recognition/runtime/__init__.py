"""Running a model fast. One definition of a pass serves the CPU and the GPU."""
