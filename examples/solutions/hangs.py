"""It has a common mistake: once a wrong answer has ruled out the true animal, its last loop never ends."""

import eliminate


class MySolution(eliminate.MySolution):
    def solve(self, interactor):
        left = self.narrow_down(interactor)
        while not interactor.is_done():
            try:  # noqa: SIM105
                interactor.guess(left.pop(0))
            except:  # noqa: E722
                pass
