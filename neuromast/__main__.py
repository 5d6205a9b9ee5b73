"""`python -m neuromast`."""

from neuromast.cli.main import main

raise SystemExit(main())
