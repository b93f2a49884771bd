"""`python -m anova_report` is the same as `anova-report`."""

import sys

from anova_report.run.cli import start

if __name__ == "__main__":
    sys.exit(start())
