import sys

from squeal.cli import main

sys.exit(main())
