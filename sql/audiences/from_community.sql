-- One row for each user who is placed in the community. Reads user_communities.
select
    user_id,
    probability as score,
    if(basis = 'predicted', 'Likely in', 'In') || ' the community ' || community as reason
from user_communities
where community = {{ wanted | value }} and (rank = 1 or basis in ('known', 'anchor'))
