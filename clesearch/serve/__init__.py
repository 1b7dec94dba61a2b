"""An HTTP API over `Searcher`, and a page that uses it."""
