"""`endow plan`."""

import json
import math
from typing import TYPE_CHECKING

from endow_exp.cli.arguments import create_job_parser
from endow_exp.cli.explain import create_explain_parser, create_explainer

if TYPE_CHECKING:
    from endow_exp.sweep.planner import Plan


def main(arguments: list[str]) -> int:
    parser = create_job_parser("plan")
    parser.add_argument("--json", action="store_true", help="print the plan as JSON")
    parser.add_argument("--explain", action="store_true", help="price `endow explain`, given its arguments")
    if "--explain" in arguments:
        return _plan_explanation(arguments)
    parsed = parser.parse_intermixed_args(arguments)

    from endow_exp.config.component_loader import ComponentPool
    from endow_exp.config.hydra_composer import HydraComposer
    from endow_exp.sweep.planner import plan_sweep
    from endow_exp.sweep.validation import validate_jobs

    jobs = validate_jobs(HydraComposer(parsed), ComponentPool())
    plan = plan_sweep(jobs)
    if parsed.json:
        stages_json, models_json = (table.to_json(orient="records") for table in plan)
        print(f'{{"stages": {stages_json}, "models": {models_json}}}')
    else:
        _print_plan(plan, len(jobs))
    return 0


def _plan_explanation(arguments: list[str]) -> int:
    parser = create_explain_parser("plan")
    parser.add_argument("--explain", action="store_true", help="price `endow explain`")
    parser.add_argument("--json", action="store_true", help="print the plan as JSON")
    parsed = parser.parse_intermixed_args(arguments)

    from endow_exp.sweep import console

    level, costs = create_explainer(parsed).estimate_cost()
    if parsed.json:
        print(f'{{"level": {json.dumps(level)}, "estimates": {costs.to_json(orient="records")}}}')
        return 0
    console.print_table(costs)
    expected_dollars, max_dollars = costs["dollars"]
    if math.isnan(expected_dollars):
        console.print_message(f"The cost of explaining level {level} is unknown: the model has no entry in `prices`.")
    else:
        console.print_message(
            f"Explaining level {level} costs about ${expected_dollars:.2f}, and up to ${max_dollars:.2f}."
        )
    return 0


def _print_plan(plan: Plan, job_count: int) -> None:
    from endow_exp.sweep import console

    console.print_table(plan.stages)
    console.print_table(plan.models)
    job_noun = "job" if job_count == 1 else "jobs"
    uncached_count, dollars = plan.stages["to compute"].sum(), plan.models["dollars"]
    console.print_message(f"{job_count} {job_noun}, {uncached_count:,} items to compute, about ${dollars.sum():.2f}.")
    if dollars.isna().any():
        console.print_message("The cost excludes the served models that have no entry in `prices`.")
    if uncached_count:
        console.print_message("Counts after the first missing stage, tokens and dollars are estimates.")
