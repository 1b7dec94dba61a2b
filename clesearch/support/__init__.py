"""What knows nothing of search: errors, arrays, threads, progress, staging, checksums."""
