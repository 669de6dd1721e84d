"""The tests are pytest's, and Django's own runner would pass without running any."""

import subprocess
import sys

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    help = "Runs pytest with these arguments, on a throwaway store."

    def run_from_argv(self, argv: list[str]) -> None:
        pytest = [sys.executable, "-m", "pytest", "--ds=tests.settings"]
        sys.exit(subprocess.call([*pytest, *argv[2:]]))
