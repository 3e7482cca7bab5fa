"""The one training loop."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from dycocl.errors import RecipeError
from dycocl.training import ranks
from dycocl.training.data import Batches, derive_seed
from dycocl.training.objective import Objective
from dycocl.training.optimisers import make_optimisers, set_learning_rate
from dycocl.training.recipe import Stage

CHECKPOINT_INTERVAL_S = 20
GRADIENT_NORM_LIMIT = 1.0


class Step(NamedTuple):
    """A report on one finished step."""

    done: int
    total: int
    loss: float
    accuracy: float


def fit(
    objective: Objective,
    stage: Stage,
    data: Batches,
    resume: dict[str, Any] | None,
    save: Callable[..., None],
    report: Callable[[Step], None],
) -> None:
    """Run a stage to its end, from the start or from the keywords that `save` was once given."""
    objective.to(data.device).train()
    optimisers = make_optimisers(objective, stage)
    first_step = 0
    if resume:
        first_step = resume["steps_done"]
        objective.load_state_dict(resume["objective"])
        for optimiser, state in zip(optimisers, resume["optimisers"], strict=True):
            optimiser.load_state_dict(state)

    saved_at = time.monotonic()
    for step, batch in zip(
        range(first_step, stage.steps), data.starting_at(first_step), strict=False
    ):
        torch.manual_seed(derive_seed(data.seed, step, 1))  # for augmentations and dropout
        set_learning_rate(optimisers, stage, step)
        objective.zero_grad()
        try:
            loss, accuracy = objective(batch)
            loss.backward()
        except torch.OutOfMemoryError as error:
            raise RecipeError("the GPU is out of memory; lower batch_size") from error
        ranks.average_gradients(objective.parameters())
        norm = torch.nn.utils.clip_grad_norm_(objective.parameters(), GRADIENT_NORM_LIMIT)
        if not norm.isfinite():
            raise RecipeError(f"training diverged at step {step + 1}; lower learning_rate")
        for optimiser in optimisers:
            optimiser.step()
        objective.after_step(step / stage.steps)

        if not ranks.is_first():
            continue
        if step + 1 == stage.steps or time.monotonic() - saved_at >= CHECKPOINT_INTERVAL_S:
            states = [optimiser.state_dict() for optimiser in optimisers]
            save(steps_done=step + 1, objective=objective.state_dict(), optimisers=states)
            saved_at = time.monotonic()
        report(Step(step + 1, stage.steps, loss.item(), accuracy.item()))
