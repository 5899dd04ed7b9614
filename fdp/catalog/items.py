"""The items of a statement and the measures of a forecast, each declared once."""

from dataclasses import dataclass
from typing import Literal

Section = Literal["balance", "income", "cash_flow", "market"]
EXTRA = "extra:"  # prefix of a numeric column that is no item of the catalog


@dataclass(frozen=True)
class Item:
    name: str
    label: str
    section: Section
    signed: bool = False  # may be below zero
    part_of: tuple[str, ...] = ()  # totals that it cannot exceed
    money: bool = True  # multiplied by `unit`, and tied to a currency

    @property
    def flow(self) -> bool:
        """Earned over the period, so annualised when the period is not twelve months."""
        return self.section in ("income", "cash_flow")


_CURRENT_ASSET = ("current_assets", "total_assets")
_CURRENT_LIABILITY = ("current_liabilities", "total_liabilities")

ITEMS = {
    item.name: item
    for item in (
        Item("cash", "Cash", "balance", part_of=_CURRENT_ASSET),
        Item("receivables", "Receivables", "balance", part_of=_CURRENT_ASSET),
        Item("short_term_receivables", "Short-term receivables", "balance", part_of=_CURRENT_ASSET),
        Item("accrued_income", "Prepayments and accrued income", "balance", part_of=("total_assets",)),
        Item("inventory", "Inventory", "balance", part_of=_CURRENT_ASSET),
        Item("current_assets", "Current assets", "balance", part_of=("total_assets",)),
        Item("fixed_assets", "Non-current assets", "balance", part_of=("total_assets",)),
        Item("total_assets", "Total assets", "balance"),
        Item("payables", "Trade payables", "balance", part_of=_CURRENT_LIABILITY),
        Item("short_term_debt", "Short-term debt", "balance", part_of=_CURRENT_LIABILITY),
        Item("tax_debt", "Tax and social-security debt", "balance", part_of=("total_liabilities",)),
        Item("current_liabilities", "Current liabilities", "balance", part_of=("total_liabilities",)),
        Item("long_term_debt", "Long-term debt", "balance", part_of=("total_liabilities",)),
        Item("total_liabilities", "Total liabilities", "balance"),
        Item("share_capital", "Share capital", "balance"),
        Item("retained_earnings", "Retained earnings", "balance", signed=True),
        Item("equity", "Equity", "balance", signed=True, part_of=("total_assets",)),
        Item("minority_interest", "Minority interest outside equity", "balance", signed=True),
        Item("revenue", "Revenue", "income"),
        Item("cost_of_goods_sold", "Cost of goods sold", "income"),
        Item("gross_profit", "Gross profit", "income", signed=True),
        Item("total_operating_costs", "Operating costs without depreciation", "income"),
        Item("ebitda", "EBITDA", "income", signed=True),
        Item("depreciation", "Depreciation and amortisation", "income"),
        Item("ebit", "EBIT", "income", signed=True),
        Item("interest_expense", "Interest expense", "income"),
        Item("pretax_income", "Pre-tax income", "income", signed=True),
        Item("net_income", "Net income", "income", signed=True),
        Item("operating_cash_flow", "Operating cash flow", "cash_flow", signed=True),
        Item("market_value", "Market value of equity", "market"),
        Item("shares", "Shares outstanding", "market", money=False),
    )
}

# Each identity reads: the first item is the sum of the others. Any one of them follows from the rest.
BALANCE = ("total_assets", "total_liabilities", "equity", "minority_interest")
IDENTITIES = (
    BALANCE,
    ("total_assets", "current_assets", "fixed_assets"),
    ("revenue", "cost_of_goods_sold", "gross_profit"),
    ("ebitda", "ebit", "depreciation"),
    ("revenue", "total_operating_costs", "ebitda"),
)
# The first item is at least the sum of the others, which do not overlap.
SUBTOTALS = (
    ("current_assets", "cash", "receivables", "inventory"),
    ("total_assets", "current_assets", "fixed_assets"),
    ("total_liabilities", "current_liabilities", "long_term_debt"),
)
ZERO_IF_ABSENT = ("minority_interest",)
# Below zero these are net figures or reversals. The statement can still be true, but the item is not used.
NETTED = ("interest_expense", "depreciation", "tax_debt")


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    form: Literal["amount", "per_share", "ratio"]  # only an amount is multiplied by `unit`; a ratio is a fraction


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("eps", "Earnings per share", "per_share"),
        Measure("pe", "Price to earnings", "ratio"),
        Measure("net_income", "Net income", "amount"),
        Measure("ebit", "EBIT", "amount"),
        Measure("ebitda", "EBITDA", "amount"),
        Measure("revenue", "Revenue", "amount"),
        Measure("operating_cash_flow_per_share", "Operating cash flow per share", "per_share"),
        Measure("book_value_per_share", "Book value per share", "per_share"),
        Measure("roa", "Return on assets", "ratio"),
        Measure("roe", "Return on equity", "ratio"),
        Measure("pb", "Price to book", "ratio"),
        Measure("asset_turnover", "Asset turnover", "ratio"),
        Measure("parent_net_income", "Net income of the parent's owners", "amount"),
        Measure("pretax_income", "Pre-tax income", "amount"),
        Measure("operating_profit", "Operating profit", "amount"),
    )
}
