"""`python -m ocflogic`."""

import sys

from ocflogic.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
