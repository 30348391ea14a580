-- One row for each eligible id that one of a campaign's rules names. Reads eligible_ids and rule_removals.
-- The rule `where` judges a record, and so names its aliases too.
select eligible_ids.id_key
from eligible_ids
semi join rule_removals
    on
        rule_removals.campaign = {{ campaign | value }}
        and rule_removals.rule = {{ rule | value }}
        and eligible_ids.{{ "person" if rule == "removed_by_where" else "user_id" }} = rule_removals.user_id
