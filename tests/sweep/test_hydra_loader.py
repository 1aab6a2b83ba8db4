"""The memoizing config loader, against Hydra's own."""

import pickle

import pytest
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.errors import ConfigCompositionException
from hydra.types import RunMode
from omegaconf import OmegaConf

from endow_exp.config.hydra_loader import MemoizingConfigLoader
from endow_exp.config.options import CONFIG_DIRECTORY

JOBS = [
    ["seed=1", "model=server", "model.context=99", "+model.extra={top_k: 1}", "~prices.gpt-4"],
    ["model=server", "noise.snrs=[1,2]"],
    ["model=gpt", "model@judge=server", "hydra.job.name=other", "launcher=joblib"],
    ["+experiment=demo", "cleaner=llm", "++cleaner={max_tokens: 5}"],
    [],
]


@pytest.fixture
def loader():
    return MemoizingConfigLoader(create_config_search_path(str(CONFIG_DIRECTORY)))


def test_jobs_do_not_affect_each_other(loader):
    plain_loader = pickle.loads(pickle.dumps(loader))
    assert type(plain_loader) is ConfigLoaderImpl
    for overrides in JOBS:
        actual, expected = (
            item.load_configuration("config", overrides, RunMode.RUN) for item in (loader, plain_loader)
        )
        assert OmegaConf.to_container(actual) == OmegaConf.to_container(expected)
    with pytest.raises(ConfigCompositionException, match="Could not override 'sede'"):
        loader.load_configuration("config", ["sede=1"], RunMode.RUN)
