"""One new loss in both forms: TD that weights good surprises by τ and bad ones by 1 − τ.

    python train.py algo=td env=random_walk_5 loss=custom +loss.tau=0.9 \\
        loss._target_=examples.expectile_td.ExpectileTD

In a notebook, define the class in a cell and call
`rl.train(algo="td", env="random_walk_5", loss=ExpectileTD(tau=0.9))`.
"""

import torch

from torchrl_lecture.losses import Loss, Rule, Update, pick, td_error, where


class ExpectileTD(Rule):
    """w ← w + αρ |τ − [δ < 0]| δ ∇V(s). As a rule, it also runs on the compiled engine."""

    tau: float = 0.5

    def update(self, step):
        error = td_error(step)
        return Update(value=step.rho * where(error > 0, self.tau, 1 - self.tau) * error)


class ExpectileLoss(Loss):
    """The same as a plain `forward`, which may use anything in torch."""

    tau: float = 0.5

    def forward(self, model, batch):
        with torch.no_grad():
            target = batch.reward + batch.discount * pick(model(batch.next_obs), batch.next_action)
        error = target - pick(model(batch.obs), batch.action)
        weight = (self.tau - (error < 0).to(error.dtype)).abs()
        return (batch.rho * weight * error.square()).mean() / 2
