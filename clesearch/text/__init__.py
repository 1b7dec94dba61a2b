"""Languages and their surface words."""
