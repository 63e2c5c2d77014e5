"""From runs to jobs, each named by a key. Runs at every start, so imports no numeric library."""
