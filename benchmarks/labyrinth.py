"""`labyrinth plan` against its baseline on final cases: the reference instance's, then generated ones'.

Every instance is synthetic. The constants were chosen on generated instances with seed 0.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

from wilkins.contests.labyrinth.contract import Contract
from wilkins.contests.labyrinth.dataset import Dataset
from wilkins.contests.labyrinth.generate import generate_dataset
from wilkins.contests.labyrinth.physics import PHYSICS
from wilkins.contests.labyrinth.plan import Options, baseline_plan, make_plan
from wilkins.contests.labyrinth.strategy import score_cases
from wilkins.progress import progress_bar


def compare(name: str, folder: Path) -> None:
    dataset = Dataset(folder)
    instance = dataset.instance()
    wall, cpu = time.perf_counter(), time.process_time()
    plan = make_plan(instance, Options(), progress_bar)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    cases = dataset.cases(folder / "final_cases.csv")
    ours, baseline = (
        score_cases(entry.strategy, cases, dataset.costs, dataset.contract)
        for entry in (plan, baseline_plan(instance, Options()))
    )
    assert plan.estimate
    print(f"{name}: {' + '.join(('core', *plan.trials[0].formula))}, {len(plan.strategy.nodes):,} nodes")
    print(f"{wall:.0f} s ({cpu:.0f} s of CPU), {peak:.1f} GiB at most so far\n{ours.table()}")
    print(
        f"Its own estimate {plan.estimate.overall.score:.1f}; baseline {baseline.overall.score:.1f}", end="; "
    )
    print(f"ratio to the baseline {ours.overall.score / baseline.overall.score:.2f}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--physics", nargs="+", choices=PHYSICS, default=[], help="generate these too")
    parser.add_argument("--no-reference", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not arguments.no_reference:
        compare("reference", arguments.data / "labyrinth")
    for physics in arguments.physics:
        with tempfile.TemporaryDirectory() as folder:
            generate_dataset(Path(folder), arguments.seed, physics, 5000, Contract())
            compare(physics, Path(folder))


if __name__ == "__main__":
    main()
