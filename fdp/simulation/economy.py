"""Simulated businesses: earnings that wander, debt that pays for losses, and failures that follow from both."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

Values = NDArray[np.float64]

SECTORS = pd.DataFrame(
    [
        ("Manufacturing", 1.1, 0.45, 0.50, 1.0),
        ("Retail", 1.9, 0.55, 0.55, 1.1),
        ("Construction", 1.2, 0.65, 0.62, 1.7),
        ("Transport", 0.9, 0.25, 0.58, 1.2),
        ("Services", 1.4, 0.55, 0.45, 0.8),
        ("Technology", 0.9, 0.60, 0.38, 0.9),
        ("Food", 1.5, 0.40, 0.50, 0.4),
        ("Energy", 0.5, 0.20, 0.56, 0.6),
    ],
    columns=["sector", "turnover", "current_share", "leverage", "cyclicality"],
)
REGIONS = ("North", "South", "East", "West", "Central")
LISTED_SHARE = 0.3
EXIT_RATE = 0.012
FOUNDING_SHARE = 0.8  # of the firms are there in the first year; the others join later
TAX_RATE = 0.25


def draw_firms(count: int, years: int, rng: np.random.Generator) -> pd.DataFrame:
    """What never changes about a firm."""
    firms = SECTORS.iloc[rng.integers(len(SECTORS), size=count)].reset_index(drop=True)
    numbers = [f"{number:04d}" for number in range(1, count + 1)]
    listed = rng.random(count) < LISTED_SHARE
    return firms.assign(
        firm_id=["SIM" + number for number in numbers],
        name="Simulated " + firms["sector"] + " " + numbers,
        region=rng.choice(REGIONS, count),
        listed=listed,
        covered=listed & (rng.random(count) < 0.8),
        joins=np.where(rng.random(count) < FOUNDING_SHARE, 0, rng.integers(years, size=count)),
        assets=np.exp(rng.normal(16.3 + 1.8 * listed, 1.1)),
        turnover=firms["turnover"] * np.exp(rng.normal(0, 0.25, count)),
        current_share=(firms["current_share"] + rng.normal(0, 0.08, count)).clip(0.1, 0.9),
        leverage=(firms["leverage"] + rng.normal(0, 0.14, count)).clip(0.12, 0.88),
        skill=rng.normal(0.065, 0.03, count),
        cost_share=rng.uniform(0.55, 0.8, count),
    )


def live(firms: pd.DataFrame, years: int, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each firm and year (0 to `years`), as if none ever left, with the `risk` that it fails next."""
    count = len(firms)
    trait = {name: firms[name].to_numpy("float64") for name in firms.select_dtypes("number")}
    assets, leverage, form = trait["assets"], trait["leverage"], np.zeros(count)
    downturn = (2 * years) // 3 - 1
    rows = []
    for year in range(-4, years + 1):  # the first years only let the balance sheets settle
        cycle = {downturn: -1.0, downturn + 1: -0.4}.get(year, 0.05) * trait["cyclicality"]
        blow = (rng.random(count) < 0.04) * rng.exponential(0.09, count)
        form = 0.65 * form + rng.normal(0, 0.035, count) - blow
        earning = (trait["skill"] + form + 0.04 * cycle).clip(-0.6, 0.4)
        interest = 0.6 * leverage * (0.035 + 0.04 * leverage)
        net = (earning - interest) * np.where(earning > interest, 1 - TAX_RATE, 1)
        assets = assets * np.exp(0.02 + 0.6 * net + 0.03 * cycle + rng.normal(0, 0.06, count))
        leverage = leverage + 0.15 * (trait["leverage"] - leverage) - np.where(net > 0, 0.25, 0.85) * net
        leverage = (leverage + rng.normal(0, 0.025, count)).clip(0.08, 1.8)
        if year >= 0:
            year_rows = _accounts(trait, assets, leverage, earning, interest, net, rng)
            worth = (np.maximum(1 - leverage, 0.03) * 1.4) * np.exp(6 * net + 0.25 * cycle + rng.normal(0, 0.25, count))
            year_rows["market_value"] = np.where(firms["listed"], (worth * assets).round() + 1, np.nan)
            rows.append(pd.DataFrame(year_rows).assign(firm=np.arange(count), year=year))
    lives = pd.concat(rows, ignore_index=True)
    return lives.assign(risk=_risk(lives))


def _accounts(
    trait: dict[str, Values],
    assets: Values,
    leverage: Values,
    earning: Values,
    interest: Values,
    net: Values,
    rng: np.random.Generator,
) -> dict[str, Values]:
    """Whole amounts that add up exactly, from shares of assets."""

    def about(level: Values | float, spread: float) -> Values:
        return level * np.exp(rng.normal(0, spread, len(assets)))

    total = assets.round()
    strain = expit(6 * (leverage - 0.85) - 10 * net)
    current = (total * about(trait["current_share"], 0.06).clip(max=0.95)).round()
    cash = (current * about(0.24 - 0.2 * strain, 0.45).clip(max=0.7)).round()
    liabilities = (total * leverage).round()
    due = (liabilities * about(0.2 + 0.45 * trait["current_share"] + 0.25 * strain, 0.12).clip(max=0.95)).round()
    revenue = (total * about(trait["turnover"] * np.exp(1.2 * earning), 0.05)).round()
    ebit, depreciation = (total * earning).round(), ((total - current) * about(0.08, 0.1)).round()
    ebit = np.minimum(ebit, (0.6 * revenue).round() - depreciation)
    costs = revenue - ebit - depreciation
    cost_of_goods = (costs * trait["cost_share"]).round()
    pretax = ebit - (total * interest).round()
    net_income = np.where(pretax > 0, (pretax * (1 - TAX_RATE)).round(), pretax)
    capital = (0.15 * trait["assets"]).round()
    return {
        "cash": cash,
        "receivables": ((current - cash) * about(0.5, 0.08).clip(max=0.6)).round(),
        "inventory": ((current - cash) * about(0.3, 0.12).clip(max=0.38)).round(),
        "current_assets": current,
        "total_assets": total,
        "payables": (due * about(0.45, 0.1).clip(max=0.55)).round(),
        "short_term_debt": (due * about(0.22 + 0.15 * strain, 0.15).clip(max=0.44)).round(),
        "current_liabilities": due,
        "long_term_debt": ((liabilities - due) * about(0.8, 0.08).clip(max=1)).round(),
        "total_liabilities": liabilities,
        "share_capital": capital,
        "retained_earnings": total - liabilities - capital,
        "equity": total - liabilities,
        "revenue": revenue,
        "cost_of_goods_sold": cost_of_goods,
        "gross_profit": revenue - cost_of_goods,
        "total_operating_costs": costs,
        "ebitda": ebit + depreciation,
        "depreciation": depreciation,
        "ebit": ebit,
        "interest_expense": ebit - pretax,
        "pretax_income": pretax,
        "net_income": net_income,
        "operating_cash_flow": net_income + depreciation + (total * rng.normal(0, 0.03, len(assets))).round(),
        "shares": (capital / 10).round() + 1,
    }


def _risk(lives: pd.DataFrame) -> pd.Series:
    """Mostly the statement, and partly the coming year's result, which only an informed analyst foresees."""
    assets = lives["total_assets"]
    roa = (lives["net_income"] / assets).clip(-0.3, 0.15)
    coming = roa.groupby(lives["firm"]).shift(-1).fillna(roa)
    leverage = (lives["total_liabilities"] / assets).clip(upper=1.2)
    cash = (lives["cash"] / lives["current_liabilities"]).clip(0.01, 2)
    return expit(-7.85 + 4.2 * leverage - 4 * roa - 12 * coming - 0.55 * np.log(cash))


def fates(firms: pd.DataFrame, lives: pd.DataFrame, years: int, rng: np.random.Generator) -> pd.DataFrame:
    """The `year` of the last statement of each `firm` that leaves, and whether it `failed`."""
    luck = rng.random(len(lives))
    present = (lives["year"] >= firms["joins"].to_numpy()[lives["firm"]]) & (lives["year"] < years - 1)
    leaving = lives.assign(failed=luck < lives["risk"])[present & ((luck < lives["risk"]) | (luck > 1 - EXIT_RATE))]
    return leaving.drop_duplicates("firm")[["firm", "year", "failed"]].sort_values("firm", ignore_index=True)
