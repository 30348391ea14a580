from adtarget_dagster.warehouse.manifest import Partition
from tests.audiences.shop import open_shop


def test_interests_count_a_persons_own_devices_and_are_kept_through_an_opt_out(project):
    follows = ["person-00,roastery", "device-zero,bakery", "tablet,garage", "person-02,roastery"]
    open_shop(project).write("in/follows.csv", "\n".join(["user_id,item", *follows]))
    project.build("people")
    before = project.plan().manifest(Partition("person_interests")).version
    project.write("in/opt_outs.csv", "user_id\nperson-02\n")
    project.build("people")
    interests = project.rows("select user_id, array_to_string(interests, ' ') from people where interests != []")
    assert interests == [["person-00", "roastery bakery"]]
    assert project.plan().manifest(Partition("person_interests")).version == before
