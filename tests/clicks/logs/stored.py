"""What a scratch project holds of its logs."""


def impressions(project):
    return project.query("from impressions order by day, impression_id")


def days_built(project, table="impressions"):
    return sorted(part.day.day for part in project.build(table) if part.table == table)


def shards(project):
    return list((project.folder / ".adtarget/logs/pieces").iterdir())
