"""One adapter per wire format or local runtime. They translate and do nothing else."""
