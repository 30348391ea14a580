def test_the_samples_coupon_is_found_to_work_on_the_young(sample):
    results = sample.query("from experiment_results where metric = 'conversion'").set_index("arm").verdict
    assert results[["Coupon", "Newsletter"]].tolist() == ["better", "unclear"]
    differs = sample.query("select distinct arm, attribute from experiment_segments where differs")
    assert differs.to_numpy().tolist() == [["Coupon", "age_group"]]


def test_the_samples_budget_rests_on_all_three_kinds_of_evidence(sample):
    plan = sample.query("from budget_plan where amount > 0")
    assert set(plan.basis) == {"measured lift", "reported results", "predicted clicks"}
    assert plan.amount.sum() <= 5000
    assert sample.world.loser not in set(plan.variant)


def test_the_samples_winner_and_loser_are_found(sample):
    verdicts, world = sample.query("from variant_results").set_index("variant").verdict, sample.world
    assert list(verdicts[[world.control, world.winner, world.loser]]) == ["control", "better", "worse"]
