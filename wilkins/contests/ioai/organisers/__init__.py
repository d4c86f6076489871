"""Our own `interactor` and `evaluate` modules, for solutions that were written against the organisers'."""

import sys

from wilkins.contests.ioai.organisers import evaluate, interactor
from wilkins.contests.ioai.organisers.borrowing import Borrowing
from wilkins.contests.ioai.organisers.contest import Contest


def install(contest: Contest, borrowing: Borrowing) -> None:
    """From now on this process imports ours, even where the organisers' files lie on its path."""
    Contest.current, Borrowing.current = contest, borrowing
    sys.modules.update(interactor=interactor, evaluate=evaluate)
