"""RQ jobs: work too long or too heavy for the serving process."""
