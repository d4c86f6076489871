"""Opens the engine that the settings name. Model libraries are imported only here, when asked for."""

from collections.abc import Iterator
from contextlib import contextmanager

from wilkins_oracle.engines.base import Engine, answering_plainly
from wilkins_oracle.engines.chat import ChatEngine
from wilkins_oracle.engines.recorded import RecordedEngine
from wilkins_oracle.engines.stub import StubEngine
from wilkins_oracle.settings import OracleSettings
from wilkins_shared.errors import EngineFailure, InvalidInput, needs_extra
from wilkins_shared.tables.pools import Pools


@contextmanager
def _failing_for_good() -> Iterator[None]:
    """A model that overflows or does not fit here will do the same on every start."""
    try:
        yield
    except EngineFailure as error:
        error.details["lasting"] = True
        raise


def open_engine(settings: OracleSettings) -> Engine:
    match settings.engine:
        case "vllm":
            with needs_extra("vllm"), _failing_for_good():
                from wilkins_oracle.engines.vllm import VllmEngine

                return answering_plainly(VllmEngine(settings.model), settings.model.template)
        case "transformers":
            with needs_extra("transformers"), _failing_for_good():
                from wilkins_oracle.engines.transformers import TransformersEngine

                return answering_plainly(
                    TransformersEngine(settings.model, settings.loaded), settings.model.template
                )
        case "remote":
            with needs_extra("remote"):
                from wilkins_oracle.engines.remote import RemoteEngine

                return answering_plainly(RemoteEngine(settings.model), settings.model.template)
        case "chat":
            return ChatEngine(settings.model, settings.engine_timeout)
        case "recorded":
            if settings.table is None:
                raise InvalidInput("The recorded engine needs a table.")
            if not Pools.from_table(settings.table).include(settings.pools):
                raise InvalidInput(
                    "The recorded table lacks names that these pools have. Use a model engine, such as "
                    "--engine transformers, or WILKINS_ENGINE=transformers."
                )
            return RecordedEngine(settings.table)
        case "stub":
            return StubEngine(settings.stub_seed, settings.stub_script)
    raise InvalidInput(
        f"No engine is called {settings.engine!r}: use vllm, transformers, remote, chat, recorded or stub."
    )
