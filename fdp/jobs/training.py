"""From settings and a snapshot to a model. The yearly run and the backtest both come this way."""

from dataclasses import fields
from datetime import date

from fdp.alerts.thresholds import Policy
from fdp.catalog.items import EXTRA
from fdp.catalog.predictors import expand
from fdp.catalog.rules import RULES
from fdp.errors import InputError
from fdp.facts import Facts
from fdp.modeling.archive import reference_model
from fdp.modeling.fitting import fit, prepare
from fdp.modeling.model import Model
from fdp.modeling.preparation import IMPUTATIONS
from fdp.modeling.recipe import DEFAULT, Recipe
from fdp.panel import Snapshot, training_panel
from fdp.results import ModelCard
from fdp.settings import Settings

FEWEST_FAILURES = 50  # below this the reference model warns better than one's own
FEWEST_BY_RULE = 10  # nothing can stand in for a rule


def snapshot_of(facts: Facts, as_of: date, settings: Settings) -> Snapshot:
    return Snapshot(facts, as_of, settings.calendar, settings.distress)


def policy_of(settings: Settings) -> Policy:
    return Policy(**settings.model_dump(include={field.name for field in fields(Policy)}))


def recipe_of(settings: Settings, facts: Facts) -> Recipe:
    extras = {name.removeprefix(EXTRA).casefold(): name for name in facts.statements if name.startswith(EXTRA)}
    if unknown := [name for name in settings.extra_predictors if name.casefold() not in extras]:
        raise InputError(
            f"extra_predictors: no statement has the column {unknown[0]!r}. They have: {', '.join(extras) or 'none'}."
        )
    if settings.imputation not in IMPUTATIONS:
        raise InputError(f"There is no imputation {settings.imputation!r}. Choose from {', '.join(IMPUTATIONS)}.")
    if settings.learner != DEFAULT or settings.resampling != "none":
        from fdp.modeling import learners, resampling

        learners.check_storable(settings.learner)
        resampling.check(settings.resampling)
    predictors = (*settings.predictors, *(extras[name.casefold()] for name in settings.extra_predictors))
    expand(predictors)
    return Recipe(predictors=predictors, **settings.model_dump(include={"imputation", "resampling", "learner"}))


def method(settings: Settings, recipe: Recipe) -> str:
    """A backtest speaks for a run only if these agree."""
    return f"{recipe.model_dump_json()} {settings.distress} {settings.calendar} {settings.base_rate}"


class Training:
    def __init__(self, snapshot: Snapshot, recipe: Recipe) -> None:
        self.snapshot, self.recipe = snapshot, recipe
        self.panel = training_panel(snapshot, recipe.predictors)
        self.failures = round(self.panel.rows["weight"] @ self.panel.rows["failed"])
        if snapshot.rule and self.failures < FEWEST_BY_RULE:
            raise InputError(
                f"By {snapshot.as_of} only {self.failures} firms had entered the state {snapshot.distress}, which "
                f"needs {snapshot.rule.needs}. A model needs {FEWEST_BY_RULE}, and the reference model predicts "
                "bankruptcy, so it cannot stand in. Any files were loaded; load more years, or choose "
                "another FDP_DISTRESS."
            )
        self.enough = bool(snapshot.rule) or (self.failures >= FEWEST_FAILURES and not self.panel.rows["failed"].all())
        self.preparation = prepare(recipe, self.panel) if self.enough else None

    def own_model(self) -> Model:
        return fit(self.recipe, self.panel, self.snapshot.as_of, self.snapshot.distress, self.preparation)

    def model(self, base_rate: float | None) -> Model:
        return self.own_model() if self.enough else reference_model(base_rate)


def notices(card: ModelCard, as_of: date) -> list[str]:
    """What a reader of this model's PDs must know."""
    said = []
    if rule := RULES.get(card.distress):
        said.append(
            f"Failure here is no bankruptcy, but a statement that meets the rule {card.distress}: “{rule.words}”. "
            "Horizons count statements."
        )
    if card.kind == "reference":
        level = (
            f"set to a base rate of {card.base_rate:.2%} a year"
            if card.base_rate
            else "that of US listed firms, unless base_rate is set"
        )
        said.append(
            f"The reference model was used, not one fitted on your firms. "
            f"It was fitted on {card.fitted_on.rstrip('.')}. Its PD level is {level}."
        )
        if as_of <= card.last_outcome:
            said.append(
                "The reference model has seen outcomes of these years. Results on them are no evidence of its accuracy."
            )
    if card.observed_years < 5:
        said.append(
            f"The history supports PDs up to year {card.observed_years}. Longer horizons extend that year's hazard."
        )
    if card.kind == "own" and card.failures < FEWEST_FAILURES:
        said.append(f"The model learnt from only {card.failures} failures, so its PDs are rough.")
    return said
