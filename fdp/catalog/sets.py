"""Named sets of predictors: each paper's, and the yearly run's."""

from fdp.catalog.items import ITEMS, MEASURES
from fdp.catalog.ratio import FORECASTS, RATIOS
from fdp.catalog.scores import FUZZY_RAMPS


def _names(text: str, *suffixes: str) -> tuple[str, ...]:
    return tuple(name + suffix for suffix in suffixes or ("",) for name in text.split())


def _items(section: str) -> str:
    return " ".join(name for name, item in ITEMS.items() if item.section == section)


_THREE_YEARS = ("", "_lag_1", "_lag_2")

SETS: dict[str, tuple[str, ...]] = {
    "data_quality": _names("""
        cash_ratio quick_ratio current_ratio debt_ratio inventory_days receivable_days receivable_and_accrual_days
        short_term_receivable_days payable_days equity_ratio debt_to_equity financial_leverage short_term_insolvency
        short_term_repayment_period repayment_period roa gross_roe roe"""),
    "cndcec": _names("interest_to_revenue equity_to_liabilities cash_flow_to_assets current_ratio tax_debt_ratio"),
    "cndcec_items": _names(
        """interest_expense revenue equity total_liabilities net_income depreciation total_assets current_assets
        current_liabilities tax_debt""",
        *_THREE_YEARS,
    ),
    "balance_items": _names(_items("balance"), *_THREE_YEARS),
    "income_items": _names(_items("income"), *_THREE_YEARS),
    "historical": _names("""
        eps price_to_earnings net_income ebit ebitda revenue operating_cash_flow_per_share book_to_market
        book_value_per_share roa roe price_to_book asset_turnover"""),
    "consensus": tuple(f"forecast_{measure}" for measure in MEASURES),
    "forecasts": tuple(name for name, ratio in RATIOS.items() if ratio.theme == FORECASTS),
    "cost_sensitive": _names("""
        working_capital_ratio ebit_to_assets market_to_liabilities asset_turnover operating_margin asset_growth
        revenue_growth roe_change price_to_book_change"""),
    "dynamics": tuple(f"fuzzy_{name.lower()}" for name in FUZZY_RAMPS),
}

# The rest of what a statement says by itself. Items enter over assets or as ranks, so that no unit or currency counts.
_STATEMENT = (
    *SETS["data_quality"],
    *SETS["cndcec"],
    *_names("""
        long_term_debt_ratio long_term_share retained_earnings_ratio retained_earnings_to_capital cash_to_assets
        working_capital_ratio liquid_assets_ratio liquid_assets_to_liabilities current_liabilities_ratio
        short_term_share short_term_debt_ratio debt_turned_short cash_burn current_liability_days ebit_to_assets
        gross_profit_to_assets operating_margin gross_margin roa_volatility loss_years charges_to_liabilities
        interest_cover interest_to_liabilities ebitda_to_liabilities operating_cash_flow_to_liabilities asset_turnover
        asset_growth revenue_growth equity_growth current_liability_growth long_term_debt_growth roe_change
        liquid_assets_ratio_change_2y funding_surplus other_liabilities_ratio charges_to_assets net_margin
        ebitda_to_current_liabilities investment_ratio new_capital_ratio payout_ratio liability_growth"""),
    *_names("receivables inventory current_assets payables depreciation ebitda operating_cash_flow", "_to_assets"),
    *_names(
        """debt_ratio roa ebit_to_assets current_ratio working_capital_ratio current_liabilities_ratio
        long_term_debt_ratio retained_earnings_ratio gross_margin""",
        "_change",
        "_change_2y",
    ),
    *_names("short_term_share cash_to_assets interest_cover operating_cash_flow_to_liabilities", "_change"),
    *_names("roa ebit_to_assets long_term_share revenue_growth", "_lag_1"),
)
_MARKET = _names("""
    market_to_liabilities market_to_assets market_to_current_liabilities long_term_debt_to_market book_to_market
    earnings_yield income_to_market_assets ebit_to_market_assets liquid_to_market_assets
    working_capital_to_market_assets market_return market_return_2y market_change_to_assets fall_from_peak
    return_volatility distance_to_default price_to_book_change market_to_liabilities_lag_1 market_return_lag_1
    income_to_market_assets_lag_1 cushion_to_market""")
_RANKS = _names("total_assets total_liabilities current_liabilities revenue net_income roa", "_rank")
_MARKET_RANKS = _names("""
    market_value_rank market_value_rank_change market_value_rank_change_2y earnings_yield_rank
    market_to_liabilities_rank excess_return""")

SETS["market"] = (*_MARKET, *_MARKET_RANKS)
SETS["standalone"] = (*_STATEMENT, *_MARKET)  # needs no other firm
SETS["default"] = (*_STATEMENT, *_RANKS, *SETS["market"], *SETS["forecasts"])
