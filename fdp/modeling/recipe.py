"""How a model is made."""

from typing import Any

from pydantic import BaseModel

DEFAULT = "default"
DEFAULT_LABEL = "LightGBM, CatBoost and a network"


class Recipe(BaseModel, frozen=True):
    predictors: tuple[str, ...] = ("default",)
    clip: bool = True  # at the 1st and 99th percentiles; otherwise only what is off the scale is brought onto it
    imputation: str = "sector_year_median"  # one of `preparation.IMPUTATIONS`
    flags: bool = True  # a predictor for each pattern of missing values
    resampling: str = "none"
    learner: str = DEFAULT
    params: dict[str, Any] = {}
    # Members are fitted on all folds of firms but one, and calibrated on the firms that they did not see. With one
    # fold nothing is held out: PDs are only corrected for sampling, and the model cannot be stored.
    folds: int = 4
    seed: int = 0

    def words(self) -> str:
        learner = DEFAULT_LABEL if self.learner == DEFAULT else self.learner
        resampling = "" if self.resampling == "none" else f"; resampling: {self.resampling}"
        return f"{learner}; predictors: {', '.join(self.predictors)}; imputation: {self.imputation}{resampling}"
