import pytest


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a random Qwen2 whose replies begin with yes or no."""
    from tests.oracle.engines.cells import WORDS
    from wilkins_oracle.engines.models.random_weights import write_random_model

    return str(write_random_model(tmp_path_factory.mktemp("model"), WORDS))
