"""Ratios that need a market value or a number of shares."""

import numpy as np

from fdp.catalog.ratio import (
    LIQUIDITY,
    MARKET,
    PROFITABILITY,
    Statements,
    Values,
    divide,
    either,
    growth,
    or_zero,
    ratio,
    rise,
)
from fdp.catalog.ratios import liquid_assets, three_years


def market_assets(s: Statements) -> Values:
    return s.market_value + s.total_liabilities


@ratio("Market value to liabilities", MARKET, "higher", "Market value is {} of liabilities")
def market_to_liabilities(s: Statements) -> Values:
    return divide(s.market_value, s.total_liabilities)


@ratio("Market value to assets", MARKET, "higher", "Market value is {} of assets")
def market_to_assets(s: Statements) -> Values:
    return divide(s.market_value, s.total_assets)


@ratio("Market value to current liabilities", MARKET, "higher", "Market value is {} of current liabilities")
def market_to_current_liabilities(s: Statements) -> Values:
    return divide(s.market_value, s.current_liabilities)


@ratio("Book to market", MARKET, None, "Book equity is {} market value", "times")
def book_to_market(s: Statements) -> Values:
    return divide(s.equity, s.market_value)


@ratio("Price to book", MARKET, None, "Market value is {} book equity", "times")
def price_to_book(s: Statements) -> Values:
    return divide(s.market_value, s.equity)


@ratio("Price to earnings", MARKET, None, "Market value is {} net income", "times")
def price_to_earnings(s: Statements) -> Values:
    return divide(s.market_value, s.net_income)


@ratio("Earnings yield", PROFITABILITY, "higher", "Net income is {} of market value")
def earnings_yield(s: Statements) -> Values:
    return divide(s.net_income, s.market_value)


@ratio("Net income to market assets", PROFITABILITY, "higher", "Net income is {} of market value plus liabilities")
def income_to_market_assets(s: Statements) -> Values:
    return divide(s.net_income, market_assets(s))


@ratio("EBIT to market assets", PROFITABILITY, "higher", "EBIT is {} of market value plus liabilities")
def ebit_to_market_assets(s: Statements) -> Values:
    return divide(s.ebit, market_assets(s))


@ratio("Liquid assets to market assets", LIQUIDITY, "higher", "Liquid assets are {} of market value plus liabilities")
def liquid_to_market_assets(s: Statements) -> Values:
    return divide(liquid_assets(s), market_assets(s))


@ratio("Change of market value", MARKET, "higher", "Market value changed by {} in a year", "change")
def market_return(s: Statements) -> Values:
    return growth(s, "market_value")


@ratio(
    "Change of market value against the market", MARKET, "higher", "Market value moved {} against the market", "change"
)
def excess_return(s: Statements) -> Values:
    return (1 + market_return(s)) / (1 + s.market_median(market_return)) - 1


@ratio("Market value against its peak", MARKET, "higher", "Market value stands {} from its four-year peak", "change")
def fall_from_peak(s: Statements) -> Values:
    return np.minimum(np.fmin.reduce([growth(s, "market_value", years) for years in (1, 2, 3)]), 0)


@ratio("Change of market value in two years", MARKET, "higher", "Market value changed by {} in two years", "change")
def market_return_2y(s: Statements) -> Values:
    return growth(s, "market_value", 2)


@ratio("Change of market value to assets", MARKET, "higher", "Market value changed by {} of assets", "change")
def market_change_to_assets(s: Statements) -> Values:
    return divide(rise(s, "market_value"), s.total_assets)


def log_return(s: Statements) -> Values:
    return np.log1p(market_return(s))


@ratio("Volatility of market value", MARKET, "lower", "Market value swung by {} a year over three years")
def return_volatility(s: Statements) -> Values:
    return np.sqrt((three_years(s, log_return) ** 2).mean(axis=0).filled(np.nan))


@ratio("Distance to default", MARKET, "higher", "Distance to default is {} standard deviations", "number")
def distance_to_default(s: Statements) -> Values:
    """Merton's distance without solving for asset value. Three yearly returns say little, so they count by half."""
    debt = (either(s.current_liabilities, s.total_liabilities) + s.total_liabilities) / 2
    equity_share = s.market_value / (s.market_value + debt)
    equity_volatility = (np.nan_to_num(return_volatility(s), nan=0.5) + 0.5) / 2
    volatility = equity_share * equity_volatility + (1 - equity_share) * (0.05 + 0.25 * equity_volatility)
    drift = or_zero(np.clip(log_return(s), -2, 1)) / 2
    return (drift - np.log1p(-equity_share) - volatility**2 / 2) / volatility


@ratio(
    "Working capital to market assets", LIQUIDITY, "higher", "Working capital is {} of market value plus liabilities"
)
def working_capital_to_market_assets(s: Statements) -> Values:
    return divide(s.current_assets - s.current_liabilities, market_assets(s))


@ratio("Cushion to market value", LIQUIDITY, "higher", "Working capital plus net income is {} of market value")
def cushion_to_market(s: Statements) -> Values:
    return divide(s.current_assets - s.current_liabilities + s.net_income, s.market_value)


@ratio("Long-term debt to market value", MARKET, "lower", "Long-term debt is {} market value", "times")
def long_term_debt_to_market(s: Statements) -> Values:
    return divide(s.long_term_debt, s.market_value)


@ratio("Earnings per share", PROFITABILITY, "higher", "Earnings per share are {}", "number")
def eps(s: Statements) -> Values:
    return divide(s.net_income, s.shares)


@ratio("Operating cash flow per share", PROFITABILITY, "higher", "Operating cash flow per share is {}", "number")
def operating_cash_flow_per_share(s: Statements) -> Values:
    return divide(s.operating_cash_flow, s.shares)


@ratio("Book value per share", MARKET, "higher", "Book value per share is {}", "number")
def book_value_per_share(s: Statements) -> Values:
    return divide(s.equity, s.shares)
