"""What belongs to no experiment: the home page, jobs and health."""
