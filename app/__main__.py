"""`python -m roomwright.app`, for launchers that start a module, as torchrun does."""

from roomwright.app.cli import main

raise SystemExit(main())
