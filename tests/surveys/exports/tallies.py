"""What a reading found, in forms that are easy to compare."""


def counts(responses):
    return {item.label: count for item, count in zip(responses.items, responses.counts, strict=True)}


def kinds(responses):
    return [column.read_as for column in responses.columns]
