"""Translates the exceptions of Hydra and OmegaConf into one-line errors."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager

from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, MissingMandatoryValue, OmegaConfBaseException
from yaml import YAMLError

from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.redaction import redact_secrets

_MAX_MESSAGE_LENGTH = 300
_LAUNCHER_EXTRAS = {"joblib": "joblib", "submitit_slurm": "slurm", "submitit_local": "slurm", "ray": "ray"}


class UnknownOptionError(EndowError):
    def __init__(self, message: str, group: str, option: str) -> None:
        super().__init__(message)
        self.group, self.option = group, option


class UnknownSettingError(EndowError):
    def __init__(self, key: str) -> None:
        remedy = "`endow run --cfg job` lists the settings of the selected options, and +KEY=VALUE adds one"
        super().__init__(f"unknown setting {key}; {remedy}")
        self.key = key


@contextmanager
def translate_config_errors() -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        raise _translate_missing_config(error) from error
    except OverrideParseException as error:
        raise EndowError(
            f"cannot parse {error.override}; write KEY=VALUE, and quote special characters as KEY=\"'VALUE'\""
        ) from error
    except YAMLError as error:
        raise EndowError(f"a config is not valid YAML ({format_error(error)}); correct it") from error
    except MissingMandatoryValue as error:
        raise EndowError(describe_missing_value(str(error.full_key))) from error
    except (HydraException, OmegaConfBaseException) as error:
        if isinstance(error, HydraException) and isinstance(error.__cause__, ConfigAttributeError | ConfigKeyError):
            raise UnknownSettingError(str(error.__cause__.full_key)) from error
        raise EndowError(redact_secrets(format_error(error))[:_MAX_MESSAGE_LENGTH]) from error


def describe_missing_value(key: str) -> str:
    return f"{key} is not set; give it as {key}=VALUE"


def _translate_missing_config(error: MissingConfigException) -> EndowError:
    group, _, option = str(error.missing_cfg_file).rpartition("/")
    if not group:
        return EndowError(f"config {option}.yaml not found; correct its name or --config-dir")
    if group == "hydra/launcher" and (extra := _LAUNCHER_EXTRAS.get(option)):
        return EndowError(f'this launcher needs the "{extra}" extra; in the checkout, run: pip install ".[{extra}]"')
    options = sorted(error.options or [])
    close_matches = difflib.get_close_matches(option, options, n=1)
    suggestion = f"did you mean {close_matches[0]}? The" if close_matches else "the"
    message = f"unknown option {group}={option}; {suggestion} options are: {', '.join(options) or '(none)'}"
    return UnknownOptionError(message, group, option)
