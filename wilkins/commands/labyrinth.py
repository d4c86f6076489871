"""`wilkins labyrinth`: plan, validate, score and generate."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wilkins.commands.common import JsonFlag, report
from wilkins.progress import progress_bar
from wilkins_shared.errors import InvalidInput

if TYPE_CHECKING:
    from wilkins.contests.labyrinth.model.selection import Trial

app = typer.Typer(help="Compile a policy graph for the Noisy Oracle Labyrinth.", no_args_is_help=True)

DatasetDir = Annotated[Path, typer.Option("--dataset-dir", help="The folder with the contest's files.")]
Submission = Annotated[Path, typer.Argument(help="The ZIP that holds strategy.json.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="ROLE=HEADING", help="Name a column that is not recognised. Repeatable."
    ),
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="The same seed gives the same files.")]


@app.command()
def plan(
    dataset_dir: DatasetDir,
    output: Annotated[Path, typer.Option("--output", help="The ZIP to write.")],
    seed: Seed = 0,
    effort: Annotated[float, typer.Option(help="Scales the work of fitting and compiling.")] = 1.0,
    max_nodes: Annotated[int | None, typer.Option(help="Fewer nodes than the contract allows.")] = None,
    unseen_share: Annotated[float, typer.Option(help="Share of targets from uncalibrated families.")] = 0.5,
    drift: Annotated[float, typer.Option(help="Variance of new receivers over calibrated ones.")] = 1.5,
    baseline: Annotated[bool, typer.Option("--baseline", help="Write the simple baseline instead.")] = False,
    column: Columns = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit the receivers, compile a policy graph, and write the submission."""
    # The matrices are small: more threads gain nothing, and would make the sums depend on the machine.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from wilkins.contests.labyrinth.dataset import Dataset
    from wilkins.contests.labyrinth.plan import Options, baseline_plan, make_plan
    from wilkins.contests.labyrinth.submission import write_submission

    _check_output(output)
    options = Options(seed, effort, max_nodes, unseen_share, drift)
    instance = Dataset(dataset_dir, column or ()).instance()
    result = baseline_plan(instance, options) if baseline else make_plan(instance, options, progress_bar)
    write_submission(result.strategy, instance.probes.costs, instance.contract, output)
    facts = {"output": str(output), "nodes": len(result.strategy.nodes)}
    lines = [f"Wrote {output}: {facts['nodes']:,} nodes."]
    if result.estimate:
        facts |= {"estimate": result.estimate.facts(), "held_out": list(map(asdict, result.trials))}
        lines += [*_model_lines(result.trials), "Estimate, on cases simulated with the held-out error:"]
        lines.append(result.estimate.table())
    report(as_json, facts, "\n".join(lines))


@app.command()
def validate(
    submission: Submission, dataset_dir: DatasetDir, column: Columns = None, as_json: JsonFlag = False
) -> None:
    """Check a submission against every rule. An invalid one exits 2, naming the node at fault."""
    from wilkins.contests.labyrinth.dataset import Dataset
    from wilkins.contests.labyrinth.submission import read_submission

    dataset = Dataset(dataset_dir, column or ())
    strategy, dearest = read_submission(submission, dataset.costs, dataset.contract)
    nodes = len(strategy.nodes)
    text = f"{submission} is valid: {nodes:,} nodes, and its dearest route costs {dearest}."
    report(as_json, {"valid": True, "nodes": nodes, "dearest_route": dearest}, text)


@app.command()
def score(
    submission: Submission,
    dataset_dir: DatasetDir,
    cases: Annotated[Path | None, typer.Option(help="Labelled cases; by default dev_cases.csv.")] = None,
    column: Columns = None,
    as_json: JsonFlag = False,
) -> None:
    """Play labelled cases, and give the score and identification rate of each split."""
    from wilkins.contests.labyrinth.dataset import Dataset
    from wilkins.contests.labyrinth.strategy import score_cases
    from wilkins.contests.labyrinth.submission import read_submission

    dataset = Dataset(dataset_dir, column or ())
    strategy, _ = read_submission(submission, dataset.costs, dataset.contract)
    path = cases or dataset_dir / "dev_cases.csv"
    if not path.exists() and (dataset_dir / path).exists():
        path = dataset_dir / path
    scores = score_cases(strategy, dataset.cases(path), dataset.costs, dataset.contract)
    warning = "\n`plan` fits on these cases, so they flatter it." * (path.name == "dev_cases.csv")
    report(as_json, {"file": str(path), **scores.facts()}, f"{path}\n{scores.table()}{warning}")


@app.command()
def generate(
    out: Annotated[Path, typer.Option("--out", help="The folder to write.")],
    seed: Seed = 0,
    physics: Annotated[
        str, typer.Option(help="gated, bilinear, distance, waves, network or pairs.")
    ] = "gated",
    final_cases: Annotated[int, typer.Option(min=1, max=20_000, help="Cases in each final split.")] = 700,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a synthetic instance with the contest's shape."""
    from wilkins.contests.labyrinth.contract import Contract
    from wilkins.contests.labyrinth.generate import generate_dataset

    files = generate_dataset(out, seed, physics, final_cases, Contract(), overwrite=force)
    report(
        as_json,
        {"out": str(out), "files": files},
        f"Wrote a synthetic instance to {out}: {', '.join(files)}.",
    )


def _check_output(output: Path) -> None:
    """Before minutes of work, not after."""
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if output.is_dir() or output.suffix.lower() != ".zip":
        raise InvalidInput(f"--output must name a .zip file, not {output}.")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InvalidInput(f"Cannot write {output}: {folder} is not a folder that can be written to.")


def _model_lines(trials: list["Trial"]) -> list[str]:
    best, plain = trials[0], next(trial for trial in trials if not trial.formula)
    losses = (
        ("families", best.new_families, plain.new_families),
        ("receivers", best.new_receivers, plain.new_receivers),
    )
    return [
        f"Model: {' + '.join(('core', *best.formula))}, the best of {len(trials)}.",
        *(
            f"Log loss on held-out {what}: {loss:.4f} (core alone: {core:.4f})."
            for what, loss, core in losses
            if loss is not None
        ),
    ]
