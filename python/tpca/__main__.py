"""`python -m tpca` runs the `tpca` command."""

from ._command import main

raise SystemExit(main())
