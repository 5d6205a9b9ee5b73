"""How an `auto` plan gives way when a board is too small for it."""

from collections.abc import Iterator

from neuromast_train.recipe import Plan


def smaller_plans(plan: Plan) -> Iterator[Plan]:
    """Yield ever smaller plans, giving up first what costs the least accuracy."""
    plan = plan.designed(activation="relu")
    for components, hidden, patch, coarseness in [
        (12, 16, 8, 0),
        (8, 12, 8, 0),
        (8, 8, 8, 1),
        (6, 8, 0, 1),
        (4, 4, 0, 2),
        (2, 3, 0, 4),
    ]:
        front, design = plan.conditioning, plan.design
        plan = plan.designed(
            components=min(design.components, components), hidden=min(design.hidden, hidden)
        )
        plan = plan.conditioned(
            patch=min(front.patch, patch), coarseness=max(front.coarseness, coarseness)
        )
        yield plan
