import pytest

from adtarget_dagster.customers.ranking import Ranker
from adtarget_dagster.errors import UserError
from tests.customers.shop import AS_OF, SETTINGS, audience, draw_orders, likes_coffee, plan_of


def test_a_category_finds_its_buyers_and_says_why(shop):
    members = audience(shop, 'items = ["coffee"]\nk = 50')
    assert likes_coffee(members.user_id).all() and members.score.is_monotonic_decreasing
    own = draw_orders().query("user_id == @members.user_id[0] and category == 'Drinks > Coffee'")
    days = own.time.dt.normalize()
    assert members.reason[0].startswith(
        f"Bought coffee {days.nunique()} times, ${own.amount.sum():.0f}, last {(AS_OF - days.max()).days} day"
    )
    assert plan_of(shop).expected_buyers == pytest.approx(members.score.sum(), abs=0.01)
    shop.build("customer_quality")
    lift = shop.query("from customer_quality where campaign = 'trial'").set_index("method").lift
    assert lift["model"] > 1.3 * lift["best customers"] > 1.3


def test_prospects_never_bought_it_but_bought_what_goes_with_it(shop):
    members = audience(shop, 'items = "Grinder"\nprospects = true\nk = 30')
    buyers = set(draw_orders().query("item == 'Grinder'").user_id)
    assert len(members) == 30 and buyers.isdisjoint(members.user_id)
    assert likes_coffee(members.user_id).mean() > 0.8
    assert plan_of(shop).removed_as_known == len(buyers & set(shop.query("from people").user_id))


def test_a_campaign_is_ranked_again_only_when_its_scores_could_change(shop, monkeypatch):
    scored, score = [], Ranker._score_items
    monkeypatch.setattr(Ranker, "_score_items", lambda *given: scored.append(given[1].name) or score(*given))
    keys, other = 'items = "Black tea"\nprospects = true\n', '[[campaigns]]\nname = "other"\nitems = "Black tea"'
    first = audience(shop, keys + "k = 30")
    assert first.reason.str.contains("but bought Green tea").mean() > 0.5
    assert audience(shop, keys + "k = 20", other).equals(first[:20]) and scored == ["trial", "other"]
    shop.write("orders.csv", draw_orders(seed=1))
    assert not audience(shop, keys + "k = 30").equals(first) and scored[2:] == ["trial"]


def test_a_brief_is_matched_to_item_names(shop):
    members = audience(shop, 'text = "Loose-leaf teas for a quiet afternoon"\nk = 30')
    items = set(shop.query("from campaign_items")["item"])
    assert {"Green tea", "Black tea"} <= items <= {"Green tea", "Black tea", "Teapot"}
    assert not likes_coffee(members.user_id).any()
    assert audience(shop, 'text = "Mortgage refinancing"').empty and "matches the name of no item" in plan_of(shop).note


def test_look_alikes_buy_as_the_seeds_do(shop):
    seeds = [f"c{number:04}" for number in range(1, 80, 2)]
    shop.write("seeds.csv", "email\n" + "".join(f"P{int(seed[1:])}@example.com\n" for seed in seeds))
    members = audience(shop, 'seed_users = "seeds.csv"\nk = 60')
    assert set(seeds).isdisjoint(members.user_id) and likes_coffee(members.user_id).mean() < 0.1
    shop.build("customer_quality")
    assert set(shop.query("from customer_quality where campaign = 'trial'").total) == {20}


def test_no_source_gives_the_most_valuable_of_the_eligible(shop):
    members = audience(shop, "k = 20")
    best = shop.query("from people order by expected_spend desc nulls last, user_id limit 20")
    assert members.user_id.tolist() == best.user_id.tolist()


def test_sensitive_items_build_no_audience_unless_allowed(shop):
    assert audience(shop, 'items = ["Pharmacy"]').empty and "health" in plan_of(shop).note
    assert len(audience(shop, 'items = ["Pharmacy"]\nallow_sensitive = true\nk = 5')) == 5
    assert not audience(shop, 'items = ["Teapot"]\nprospects = true').reason.str.contains("Diabetes").any()


def test_a_mistyped_item_is_named(shop):
    with pytest.raises(UserError, match="'Grindr', which is no item") as raised:
        audience(shop, 'items = ["Grindr"]')
    assert "Grinder" in raised.value.private


def test_purchases_stand_in_for_follows(shop):
    members = audience(shop, 'interest = "Tea"\nk = 40', "[interests]\nsegments = 2")
    assert not likes_coffee(members.user_id).any()
    assert members.reason.str.fullmatch(r"Bought Tea \d+ times, last \d+ days? ago").all()
    shop.build("recommendations", "interest_profiles")
    totals = shop.query("select sum(weight) as total from interest_profiles where level = 0 group by user_id").total
    assert totals.tolist() == pytest.approx([1] * 600)
    segments = shop.query("from user_communities where rank = 1")
    assert likes_coffee(segments.user_id).groupby(segments.community).mean().round().nunique() == 2


def test_an_interest_campaign_needs_only_orders(shop):
    members = audience(shop, 'interest = "Tea"\nk = 40')
    assert len(members) == 40 and not likes_coffee(members.user_id).any()


def test_a_short_history_puts_an_items_buyer_before_a_buyer_of_other_things(project):
    bought = {"ana": "Coffee 01-05 01-26 02-16", "ben": "Tea 01-09 02-20", "cho": "Coffee 01-12 02-11"}
    bought |= {"dev": "Coffee 01-20 02-02", "eva": "Coffee 01-15 02-24", "fin": "Coffee 02-27"}
    rows = [f"{user},2026-{day},{text.split()[0]}" for user, text in bought.items() for day in text.split()[1:]]
    project.write("orders.csv", "\n".join(["user_id,time,item", *rows]))
    project.configure('[orders]\nlines = "orders.csv"\n[[campaigns]]\nname = "beans"\nitems = "Coffee"')
    project.build("audiences")
    assert project.query("from audiences order by rank").user_id.iloc[-1] == "ben"


def test_one_follow_of_one_never_outranks_forty_of_fifty(project):
    follows = [("one", "a0"), *(("many", f"{'a' if n < 40 else 'b'}{n}") for n in range(50))]
    follows += [("some", f"{'a' if n < 12 else 'b'}{n}") for n in range(60)]
    project.write("follows.csv", "user_id,item\n" + "".join(f"{user},{item}\n" for user, item in follows))
    project.write("categories.csv", "item,category\n" + "".join(f"a{n},Tea\n" for n in range(40)))
    interests = '[interests]\nfollows = "follows.csv"\ncategories = "categories.csv"\nsegments = 1'
    project.configure(f'{interests}\n[[campaigns]]\nname = "tea"\ninterest = "Tea"')
    project.build("audiences")
    assert project.query("from audiences order by rank").user_id.tolist() == ["many", "some", "one"]


@pytest.mark.parametrize("asked", ["ann@example.com", "c0001"])
def test_erasure_reaches_orders_under_the_id_and_under_the_address(project, asked):
    orders = (
        "order_id,user_id,email,time,item\n1,c0001,ann@example.com,2026-01-01,Rare\n1,,,,Rarer\n"
        "2,,Ann@Example.com,2026-01-02,Rarest\n3,c0002,bob@example.com,2026-01-03,Tea\n"
    )
    project.write("orders.csv", orders)
    project.configure('[orders]\nlines = "orders.csv"')
    project.build("order_lines")
    assert project.command("forget", asked).returncode == 0
    project.write("orders.csv", orders + "4,,ann@example.com,2026-01-04,Later\n")
    project.build("order_lines")
    assert project.query("from order_lines")["item"].tolist() == ["Tea"]


def test_an_opt_out_by_the_address_of_an_order_counts(project):
    project.write("orders.csv", "user_id,email,time\na,work@example.com,2026-01-01\nb,b@example.com,2026-01-01\n")
    project.write("contacts.csv", "user_id,email\na,home@example.com\nb,b@example.com\n")
    project.write("opt_outs.csv", "email\nwork@example.com\n")
    project.configure(SETTINGS + 'suppress = "opt_outs.csv"')
    project.build("people")
    assert project.query("from people").user_id.tolist() == ["b"]


def test_contacts_with_other_ids_are_joined_by_address_and_still_found_by_the_shops(project):
    names = ["ann", "bob", "cy", "di", "till", "till"]
    orders = "".join(f"{100 + n},{name}@example.com,2026-01-01\n" for n, name in enumerate(names))
    project.write("orders.csv", f"user_id,email,time\n{orders},Ann@example.com,2026-01-02\n100,,2026-01-03\n")
    project.write("contacts.csv", "user_id,email\n" + "".join(f"k{n},{n}@example.com\n" for n in names[:5]))
    project.write("opt_outs.csv", "user_id\n101\n")
    project.write("vip.csv", "user_id\n102\n")
    more = 'suppress = "opt_outs.csv"'
    assert set(audience(project, 'exclude_lists = "vip.csv"', more).user_id) == {"kann", "kdi"}
    assert project.query("from customers where user_id = 'kann'").orders.tolist() == [3]
    assert project.command("forget", "103").returncode == 0
    assert set(audience(project, "", more).user_id) == {"kann", "kcy"}
    assert set(project.query("from order_lines").user_id) == {"kann", "kbob", "kcy", "104", "105"}
    assert "kdi" not in set(project.query("from people").user_id)


def test_a_customers_latest_answer_in_the_orders_counts_as_consent(project):
    orders = """Name,Customer ID,Email,Financial Status,Accepts Marketing,Created at,Lineitem name
        #1,,never@example.com,paid,no,2026-01-01,Tea
        #1,,never@example.com,,,2026-01-01,Mug
        #2,,joined@example.com,paid,no,2026-01-01,Tea
        #3,,joined@example.com,paid,Yes,2026-01-05,Tea
        #4,,left@example.com,paid,yes,2026-01-01,Tea
        #5,,left@example.com,voided,FALSE,2026-01-05,Tea
        #6,,left@example.com,paid,,2026-01-06,Tea
        #7,,silent@example.com,paid,,2026-01-06,Tea
        #8,,odd@example.com,paid,ask later,2026-01-06,Tea
        #9,77,twin@example.com,paid,no,2026-01-06,Tea
        #10,,gone@example.com,voided,no,2026-01-09,Tea"""
    names = ["gone", "joined", "left", "never", "odd", "silent", "twin"]
    project.write("orders.csv", orders.replace("        ", ""))
    project.write("contacts.csv", "user_id,email,consent\n" + "".join(f"{n},{n}@example.com,yes\n" for n in names))
    project.configure(SETTINGS)
    project.build("eligibility")
    assert project.query("from eligibility where barred_because is null").user_id.tolist() == ["joined", "silent"]
    assert project.query("from eligibility").barred_because.dropna().eq("no_consent").all()
    project.build("customers")
    assert len(project.query("from order_lines")) == 9
    assert "gone" not in project.query("from customers").user_id.tolist()


@pytest.mark.parametrize(
    ("days", "lacking", "keys"),
    [
        (100, ["item", "category", "amount"], ['seed_users = ["c0001", "c0002"]', ""]),
        (15, ["amount"], ['items = "Grinder"', 'items = "Grinder"\nprospects = true', ""]),
        (45, ["item"], ['items = "Coffee"']),
    ],
)
def test_thin_orders_still_fill_their_campaigns(project, days, lacking, keys):
    project.write("orders.csv", draw_orders(80, days).drop(columns=lacking))
    campaigns = "".join(f'[[campaigns]]\nname = "c{place}"\nk = 5\n{each}\n' for place, each in enumerate(keys))
    project.configure(f'[orders]\nlines = "orders.csv"\n{campaigns}')
    project.build()
    assert project.query("from campaign_plans").members.tolist() == [5] * len(keys)
    assert project.query("from audiences").reason.str.contains(r"days? ago$").all()


def test_the_budget_asks_only_for_what_a_campaign_lacks(shop):
    campaigns = "".join(f'[[campaigns]]\nname = "{name}"\nk = 100\nholdout = 0.2\n' for name in ("ready", "uncosted"))
    shop.configure(f'{SETTINGS}{campaigns}[[experiments]]\nname = "ready"\ncost = 400\n[budget]\ntotal = 2000')
    shop.build("budget_plan")
    reasons = dict(shop.rows("select campaign, reason from budget_plan"))
    assert reasons["ready"].startswith("Its hold-out has no result yet.")
    assert "needs its cost" in reasons["uncosted"]
