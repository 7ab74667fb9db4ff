"""InfOCF's side of `c_revision.py`, which runs this under InfOCF's own interpreter.

Each line of input is a JSON job, and each line of output its CPU seconds and vectors of impacts. A
job that takes more than its cap of CPU time ends the process.
"""

import json
import logging
import sys

from inference_cap import capped


def main():
    logging.disable()
    # This folder has an inference.py of its own, which would hide InfOCF's package.
    del sys.path[0]
    from inference.c_revision import c_revision, c_revision_pareto_front
    from inference.preocf import PreOCF
    from parser.Wrappers import parse_belief_base

    def revise(prior, rules, most, options):
        if most > 1:
            return c_revision_pareto_front(prior, rules, **options, max_solutions=most)
        return [model] if (model := c_revision(prior, rules, **options)) else []

    for line in sys.stdin:
        job = json.loads(line)
        base = parse_belief_base(job["base"])
        rules = list(base.conditionals.values())
        for index, rule in enumerate(rules):
            rule.index = index + 1
        prior = PreOCF.init_custom(job["prior"], signature=job["names"])
        plus, minus = (
            {index + 1: value for index, value in enumerate(job[key]) if value is not None}
            for key in ("plus", "minus")
        )
        options = {"gamma_plus_zero": True, "fixed_gamma_plus": plus, "fixed_gamma_minus": minus}
        seconds, found = capped(job["cap"], revise, prior, rules, job["most"], options)
        vectors = [[model.get(f"gamma-_{rule.index}", 0) for rule in rules] for model in found]
        print(json.dumps([seconds, vectors]), flush=True)


if __name__ == "__main__":
    main()
