"""What was bought, and who will buy it next."""

from adtarget_dagster.build import Build, Column, Outcome, required, table
from adtarget_dagster.settings.language import ModelSource

ITEM_COLUMNS = [
    Column("item_key", "INTEGER", "The item's place in the order of names."),
    Column("item", "VARCHAR", "Its name, or its category where the orders name no item."),
    Column("category", "VARCHAR", "Its category when it was first sold."),
    Column("buyers", "BIGINT", "The known customers who bought it before `as_of`."),
]
SENSITIVE = Column(
    "sensitive", "VARCHAR", "Its sensitive topic. Only a campaign with allow_sensitive uses such an item."
)


@table(
    when=lambda s: s.orders,
    inputs=["order_lines", "customer_windows"],
    settings=lambda s: (s.audience.sensitive if s.audience else [], s.screening_model),
    columns=[
        *ITEM_COLUMNS,
        Column("sales", "DOUBLE", "What they paid for it."),
        Column("last_sold", "DATE", "The last day that one of them bought it."),
        SENSITIVE,
    ],
)
def items(build: Build, own_words: list[str], model: ModelSource | None) -> Outcome:
    """The items that a campaign can name."""
    from adtarget_dagster.customers.items import store_items

    return store_items(build, own_words, model)


@table(
    when=lambda s: s.orders,
    inputs=["order_lines", "customer_windows", "items"],
    columns=[*(Column(name, "INTEGER") for name in ("user_key", "item_key", "days_ago")), Column("amount", "DOUBLE")],
    internal=True,
)
def purchases(build: Build) -> Outcome:
    """The days before `as_of` on which each customer bought each item."""
    from adtarget_dagster.customers.items import store_purchases

    return store_purchases(build)


@table(
    when=lambda s: s.orders,
    inputs=["customer_windows", "items", "purchases"],
    settings=lambda s: (required(s.orders).horizon_days,),
    columns=[Column("customers", "BIGINT"), Column("items", "BIGINT")],
    internal=True,
)
def baskets(build: Build, horizon: int) -> Outcome:
    """Each customer's purchases and habits as arrays, so that ranking them for a campaign loads nothing."""
    from adtarget_dagster.customers.baskets import store_baskets

    return store_baskets(build, horizon)


@table(
    when=lambda s: s.orders,
    inputs=["customer_windows", "items", "purchases"],
    settings=lambda s: (required(s.orders).horizon_days, s.seed),
    columns=[
        Column("prospects", "BOOLEAN", "Whether only those who had never bought the item were ranked."),
        Column("method", "VARCHAR", "The model, or a simple rule."),
        Column("sets", "INTEGER", "How many items and categories were tried."),
        Column("buyers", "BIGINT", "Their buyers in the latest horizon, among the method's top tenth of customers."),
        Column("serves", "BOOLEAN", "Whether campaigns use it: the model does, unless a rule clearly beat it."),
    ],
)
def item_model(build: Build, horizon: int, seed: int) -> Outcome:
    """The model of who will buy an item, and how it did on many items beside simple rules."""
    from adtarget_dagster.customers.item_training import store_item_model

    return store_item_model(build, horizon, seed)
