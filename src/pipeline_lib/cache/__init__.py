"""The cache on disk: entries, the jobs that fill them, and publishing. No numeric library."""
