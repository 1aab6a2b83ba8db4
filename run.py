"""`endow run`, from a checkout: python run.py -m model=flan_t5,smollm cleaner=nouns,ents"""

import sys

from endow_exp.cli import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
