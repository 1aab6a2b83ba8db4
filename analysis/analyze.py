"""`endow analyze`, from a checkout: python analysis/analyze.py --out results"""

import sys

from endow_exp.cli import main

if __name__ == "__main__":
    sys.exit(main(["analyze", *sys.argv[1:]]))
