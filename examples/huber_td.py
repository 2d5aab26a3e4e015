"""One new loss in both forms: TD whose error is clipped to ±kappa.

    python train.py algo=td env=boyan loss=custom loss._target_=examples.huber_td.HuberTD +loss.kappa=2

In a notebook, define the class in a cell and call
`rl.train(algo="td", env="boyan", loss=HuberTD(kappa=2))`.
"""

import torch

from torchrl_lecture.losses import Loss, Rule, Update, clip, pick, td_error


class HuberTD(Rule):
    """w ← w + αρ clip(δ, −κ, κ) ∇V(s). As a rule, it also runs on the compiled engine."""

    kappa: float = 1.0

    def update(self, step):
        return Update(value=step.rho * clip(td_error(step), -self.kappa, self.kappa))


class HuberLoss(Loss):
    """The same as a plain `forward`, which may use anything in torch."""

    kappa: float = 1.0

    def forward(self, model, batch):
        with torch.no_grad():
            target = batch.reward + batch.discount * pick(model(batch.next_obs), batch.next_action)
        error = (target - pick(model(batch.obs), batch.action)).abs()
        inside = error.clamp(max=self.kappa)
        return (batch.rho * inside * (error - inside / 2)).mean()
