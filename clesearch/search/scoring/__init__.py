"""How `hybrid` scores its candidates."""
