CREATE FUNCTION refuse_to_rewrite_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END
$$;

CREATE PROCEDURE make_append_only(VARIADIC tables text[]) LANGUAGE plpgsql AS $$
DECLARE name text;
BEGIN
    FOREACH name IN ARRAY tables LOOP
        EXECUTE format(
            'CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %I '
            'EXECUTE FUNCTION refuse_to_rewrite_history()', name);
    END LOOP;
END
$$;

-- One kind of input from one file. Every fact below names its load and its row in that file. They have no foreign key
-- or index, which would be checked for each of millions of rows; a load is written in one transaction, under a lock.
CREATE TABLE loads (
    id integer PRIMARY KEY,
    file text NOT NULL,
    kind text NOT NULL,
    sha256 text NOT NULL,
    options text NOT NULL,  -- how the user asked for it to be read
    loaded_on date NOT NULL,
    rows bigint NOT NULL,
    amounts jsonb NOT NULL  -- the items and `extra:` columns of its statements
);

-- One version of a period. An amount that it does not carry is NULL, and keeps its earlier value.
CREATE TABLE statements (
    id bigint NOT NULL,
    load_id integer NOT NULL,
    "row" integer NOT NULL,
    fiscal_year integer NOT NULL,
    period date NOT NULL,  -- names the period; near its end
    period_end date,
    published date,
    firm_id text NOT NULL,
    entry text NOT NULL,  -- filed, completes, corrects or redates
    currency text,
    name text,
    sector text,
    region text,
    months float8,
    unit float8,  -- already applied to the amounts
    cash float8,
    receivables float8,
    short_term_receivables float8,
    accrued_income float8,
    inventory float8,
    current_assets float8,
    fixed_assets float8,
    total_assets float8,
    payables float8,
    short_term_debt float8,
    tax_debt float8,
    current_liabilities float8,
    long_term_debt float8,
    total_liabilities float8,
    share_capital float8,
    retained_earnings float8,
    equity float8,
    minority_interest float8,
    revenue float8,
    cost_of_goods_sold float8,
    gross_profit float8,
    total_operating_costs float8,
    ebitda float8,
    depreciation float8,
    ebit float8,
    interest_expense float8,
    pretax_income float8,
    net_income float8,
    operating_cash_flow float8,
    market_value float8,
    shares float8,
    extra float8[]  -- the load's `extra:` columns, in the order of `loads.amounts`
);

CREATE TABLE events (
    id bigint NOT NULL,
    load_id integer NOT NULL,
    "row" integer NOT NULL,
    firm_id text NOT NULL,
    event_year integer NOT NULL,
    event_date date,
    event text,
    kind text NOT NULL CHECK (kind IN ('failure', 'exit', 'cured', 'withdrawn'))
);

CREATE TABLE forecasts (
    id bigint NOT NULL,
    load_id integer NOT NULL,
    "row" integer NOT NULL,
    fiscal_year integer NOT NULL,
    issued date NOT NULL,
    restated date,  -- the day on which a changed value was loaded
    value float8 NOT NULL,
    firm_id text NOT NULL,
    measure text NOT NULL,
    analyst text,
    currency text
);

CREATE TABLE portfolio (
    id bigint NOT NULL,
    load_id integer NOT NULL,
    "row" integer NOT NULL,
    exposure float8,
    firm_id text NOT NULL,
    name text,
    sector text,
    region text,
    owner text
);

CALL make_append_only('loads', 'statements', 'events', 'forecasts', 'portfolio');
