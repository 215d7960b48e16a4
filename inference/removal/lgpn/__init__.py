"""LGPN, the layout-guided network that predicts a room's colour and light without its furniture."""
