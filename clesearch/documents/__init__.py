"""Documents with their titles and fields, and where they come from."""
