"""The static page: one HTML file that plays a table, with no server."""
