"""Views. They draw what they are handed and emit what the user meant."""
