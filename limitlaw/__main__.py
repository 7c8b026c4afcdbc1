"""`python -m limitlaw`."""

import sys

from limitlaw.cli.app import main

sys.exit(main())
