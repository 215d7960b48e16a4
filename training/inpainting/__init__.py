"""Training of LGPN."""
