"""Path-traced pictures of a home, with exact labels."""
