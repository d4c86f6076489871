import pytest


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a random Qwen2 whose replies begin with yes or no."""
    from benchmarks.engine_models import write_random_model
    from tests.oracle.engines.cells import WORDS

    return str(write_random_model(tmp_path_factory.mktemp("model"), WORDS))
