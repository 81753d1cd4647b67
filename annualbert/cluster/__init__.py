"""Running on a Slurm cluster: the queue, and the settings of the site."""
