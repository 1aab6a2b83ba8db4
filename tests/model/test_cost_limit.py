import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.api import make_completion_response

from endow_exp.cache.ledger import Ledger
from endow_exp.config.job_config import Price
from endow_exp.core.errors import Failure
from endow_exp.core.generation import Prompt
from endow_exp.model.openai_chat import OpenAIChat
from endow_exp.pipeline.cost_limit import CostLimiter

DOLLAR_PER_TOKEN = Price(input=1e6, output=1e6)
OTHER_JOB_SCRIPT = """
import sys
from pathlib import Path
from endow_exp.cache.ledger import Ledger
from endow_exp.cache.store import Store

ledger = Ledger(Store(Path(sys.argv[1])), "sweep", 10)
reservation = ledger.reserve_costs([8])
print("reserved", flush=True)
input()
ledger.close_reservation(reservation, unspent_dollars=7)
"""


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_job_waits_for_the_reservation_of_a_live_job_only(cache, tmp_path, is_killed):
    command = [sys.executable, "-c", OTHER_JOB_SCRIPT, tmp_path / "cache"]
    with ThreadPoolExecutor() as pool, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        assert job.stdout.readline().strip() == b"reserved"
        reservation = pool.submit(Ledger(cache.store, "sweep", 10).reserve_costs, [5])
        with pytest.raises(TimeoutError):
            reservation.result(timeout=0.3)
        if is_killed:
            job.kill()
        else:
            job.communicate(b"\n")
        assert (reservation.result(timeout=60) is None) == is_killed


@pytest.mark.parametrize("finish_reason", ["stop", "error"])
def test_the_bill_stays_below_the_limit_at_one_token_per_byte(api, cache, finish_reason):
    prompt = Prompt("", "退款" * 50, 5)
    input_tokens = len(prompt.text.encode()) + 7
    api.fault = lambda text, count: make_completion_response("ok", finish=finish_reason, prompt_tokens=input_tokens)
    model = OpenAIChat(name="served", context=4096)
    results = list(CostLimiter(model, DOLLAR_PER_TOKEN, Ledger(cache.store, "sweep", 1200)).reply([prompt] * 10))
    assert 600 < len(api.requests) * (input_tokens + 3) <= 1200
    assert len(results) == 10
    assert isinstance(results[-1], Failure)
    assert "max_dollars=1200" in results[-1].cause
