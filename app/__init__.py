"""Entry points and state: the command line, the window, the document and the worker."""
